// The people who joined and opened an auction within the same ten seconds.
import { Aggregate, Format, Machine, Pipeline, Window, Field } from "linemill"
import { at, int, text } from "./events.ts"

const inputs = {
  person: Format.csv(Format.line("Person", { id: int, name: text, at })),
  auction: Format.csv(Format.line("Auction", { id: int, at }), { columns: { id: "seller" } })
}

const activity = Window.tumbling(inputs, {
  key: "id",
  time: "at",
  size: "10 seconds",
  aggregate: {
    name: Aggregate.first((event) => (event._tag === "Person" ? event.name : undefined)),
    auctions: Aggregate.count((event) => event._tag === "Auction")
  },
  tag: "Row"
})

export default Pipeline.make({
  name: "q8",
  inputs,
  order: { by: "at" },
  machine: Machine.filterOutputs(activity, ({ auctions, name }) => name !== undefined && auctions > 0),
  output: Format.csv(Format.line("Row", { id: int, name: Field.optional(text), start: at }), { header: false })
})
