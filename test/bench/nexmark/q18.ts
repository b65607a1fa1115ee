// Each bidder's last bid in each auction.
import { Aggregate, Format, Machine, Pipeline } from "linemill"
import { wholeBid, wholeBids as bid } from "./events.ts"

const latest = Aggregate.groupBy(bid, { key: ["bidder", "auction"], aggregate: { last: Aggregate.last() } })

export default Pipeline.make({
  name: "q18",
  inputs: { bid },
  machine: Machine.mapOutputs(latest, ({ last }) => last),
  output: Format.csv(Format.line("Bid", wholeBid), { header: false })
})
