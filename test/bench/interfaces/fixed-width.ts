// A bundled machine behind fixed-width columns.
import { Field, Format, Pipeline } from "linemill"
import stationStats from "linemill/pipelines/station-stats"

const reading = Format.line("Reading", { station: Field.text(), temperature: Field.decimal({ places: 1 }) })
const input = Format.fixedWidth(reading, { columns: { station: 24, temperature: 6 } })

export default Pipeline.make({ name: "fixed-width", input, machine: stationStats.machine })
