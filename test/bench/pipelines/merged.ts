// Next to no work for each line, so that the cost of merging shows.
import { Aggregate, Field, Format, Pipeline } from "linemill"

const input = Format.logfmt(Format.line("Request", { ts: Field.timestamp() }))
const machine = Aggregate.groupBy(input, { aggregate: { requests: Aggregate.count(), last: Aggregate.last("ts") } })

export default Pipeline.make({ name: "merged", input, order: { by: "ts" }, machine })
