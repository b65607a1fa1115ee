// The auctions with the most bids in the last ten seconds, every two seconds.
import { Aggregate, Format, Machine, Pipeline, Window } from "linemill"
import { at, greatest, int } from "./events.ts"

const bid = Format.csv(Format.line("Bid", { auction: int, at }))

const counts = Window.sliding(bid, {
  key: "auction",
  time: "at",
  size: "10 seconds",
  every: "2 seconds",
  aggregate: { bids: Aggregate.count() },
  tag: "Count"
})

const hottest = Window.tumbling(Machine.actions<Machine.Output<typeof counts>>(), {
  time: "end",
  size: "2 seconds",
  aggregate: { best: greatest(({ bids }) => bids) }
})

export default Pipeline.make({
  name: "q5",
  inputs: { bid },
  machine: counts.pipe(
    Machine.andThen(hottest),
    Machine.flatMapOutputs(({ best }) => best)
  ),
  output: Format.csv(Format.line("Count", { auction: int, bids: int }), { header: false })
})
