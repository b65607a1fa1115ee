// The ten highest bids of each auction, with their ranks.
import { Aggregate, Format, Machine, Pipeline } from "linemill"
import { int, wholeBid, wholeBids as bid } from "./events.ts"

const highest = Aggregate.groupBy(bid, { key: "auction", aggregate: { best: Aggregate.top(10, "price") } })

export default Pipeline.make({
  name: "q19",
  inputs: { bid },
  machine: Machine.flatMapOutputs(highest, ({ best }) => best.map((own, index) => ({ rank: index + 1, ...own }))),
  output: Format.csv(Format.line("Bid", { ...wholeBid, rank: int }), { header: false })
})
