// How many bids each bidder makes in a session, which ten quiet seconds end.
import { Aggregate, Format, Pipeline, Window } from "linemill"
import { at, int } from "./events.ts"

const bid = Format.csv(Format.line("Bid", { bidder: int, at }))

export default Pipeline.make({
  name: "q11",
  inputs: { bid },
  machine: Window.session(bid, {
    key: "bidder",
    time: "at",
    gap: "10 seconds",
    aggregate: { bids: Aggregate.count() },
    tag: "Row"
  }),
  output: Format.csv(Format.line("Row", { bidder: int, bids: int, start: at, end: at }), { header: false })
})
