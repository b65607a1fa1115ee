// The highest bids of each ten seconds.
import { Format, Machine, Pipeline, Window } from "linemill"
import { at, greatest, int, text } from "./events.ts"

const line = Format.line("Bid", { auction: int, price: int, bidder: int, at, extra: text })
const bid = Format.csv(line)

const highest = Window.tumbling(bid, {
  time: "at",
  size: "10 seconds",
  aggregate: { best: greatest(({ price }) => price) }
})

export default Pipeline.make({
  name: "q7",
  inputs: { bid },
  machine: Machine.flatMapOutputs(highest, ({ best }) => best),
  output: Format.csv(line, { header: false })
})
