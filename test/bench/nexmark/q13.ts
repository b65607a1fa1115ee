// Each bid with a value from a side table.
import { Format, Machine, Pipeline, SortedMap } from "linemill"
import { at, int, text } from "./events.ts"

const columns = { auction: int, bidder: int, price: int, at }
const bid = Format.csv(Format.line("Bid", columns))

export default Pipeline.make({
  name: "q13",
  inputs: { bid },
  tables: { side: { format: Format.csv(Format.line("Side", { key: int, value: text })), key: "key" } },
  machine: ({ side }) =>
    Machine.make(bid, {
      initial: undefined,
      on: {
        Bid: (state, { at, auction, bidder, price }) => {
          const found = SortedMap.get(side, auction % 10_000)
          if (found === undefined) return Machine.next(state)
          return Machine.emit(state, { _tag: "Row", auction, bidder, price, at, value: found.value })
        }
      }
    }),
  output: Format.csv(Format.line("Row", { ...columns, value: text }), { header: false })
})
