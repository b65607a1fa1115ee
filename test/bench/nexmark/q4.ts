// The mean winning price in each category. A bid counts from its auction's start to its end.
import { Aggregate, Format, Machine, Pipeline } from "linemill"
import { at, int } from "./events.ts"

const inputs = {
  auction: Format.csv(Format.line("Auction", { auction: int, category: int, at, expires: at }), {
    columns: { auction: "id" }
  }),
  bid: Format.csv(Format.line("Bid", { auction: int, price: int, at }))
}

interface Sale {
  readonly _tag: "Sale"
  readonly category: number
  readonly expires: number
  readonly price: number | undefined
}

const sales = Machine.keyed(inputs, {
  key: "auction",
  time: "at",
  initial: Machine.state<Sale | undefined>(undefined),
  on: {
    Auction: (_, { category, expires }) => Machine.next({ _tag: "Sale", category, expires, price: undefined }),
    Bid: (sale, { price }) => Machine.next(sale && price > (sale.price ?? 0) ? { ...sale, price } : sale)
  },
  deadline: (sale) => sale && sale.expires + 1,
  onDeadline: (sale) => Machine.emitAll(undefined, sale?.price === undefined ? [] : [sale]),
  drop: (sale) => sale === undefined,
  drain: true
})

const means = Aggregate.groupBy(Machine.actions<Sale>(), {
  key: "category",
  aggregate: { price: Aggregate.mean(({ price = 0 }) => price, { round: true }) },
  tag: "Row"
})

export default Pipeline.make({
  name: "q4",
  inputs,
  order: { by: "at" },
  machine: Machine.andThen(sales, means),
  output: Format.csv(Format.line("Row", { category: int, price: int }), { header: false })
})
