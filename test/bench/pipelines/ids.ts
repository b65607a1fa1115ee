// How often each ID appears.
import { Aggregate, Field, Format, Pipeline } from "linemill"

const id = Field.word()
const input = Format.line("Seen", { id })
const machine = Aggregate.groupBy(input, { key: "id", aggregate: { n: Aggregate.count() }, tag: "Count" })

export default Pipeline.make({ name: "ids", input, machine, output: Format.line("Count", { id, n: Field.int() }) })
