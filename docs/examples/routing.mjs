// Routes the order book's trades by size: small ones to a CSV file, large ones to stdout.
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import { Effect, Stream } from "effect"
import { Machine, Pipeline, Sink, Source } from "linemill"
import orderBook, { trades } from "linemill/pipelines/order-book"

const orders = `type,symbol,id,side,price,quantity
limit,ACME,a1,sell,10.50,700
limit,ACME,b1,buy,10.50,20
limit,ACME,b2,buy,10.75,500
`

const bySize = Pipeline.make({
  name: "by-size",
  input: orderBook.input,
  machine: Machine.mapOutputs(orderBook.machine, (trade) =>
    trade.quantity < 100
      ? { _tag: "Small", value: trade }
      : { _tag: "Large", value: `large trade: ${trade.quantity} ${trade.symbol}` }
  )
})

await Source.text(orders).pipe(
  Pipeline.transform(bySize),
  Stream.run(Sink.routeValues({ Small: Sink.file("small-trades.csv", { format: trades }), Large: Sink.stdout() })),
  Effect.provide(NodeFileSystem.layer),
  Effect.runPromise
)
