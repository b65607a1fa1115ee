import { Aggregate, Field, Format, Machine, Pipeline } from "linemill"

/** In tenths of a degree. */
const temperature = Field.decimal({ places: 1 })

const input = Format.delimited(";", Format.line("Reading", { station: Field.text(), temperature }))

const stats = Aggregate.groupBy(input, {
  key: "station",
  aggregate: {
    min: Aggregate.min("temperature"),
    mean: Aggregate.mean("temperature", { round: true }),
    max: Aggregate.max("temperature")
  }
})

const machine = Machine.mapOutputs(
  stats,
  ({ max, mean, min, station }) => `${station}=${[min, mean, max].map((n) => Field.print(temperature, n)).join("/")}`
)

export default Pipeline.make({
  name: "station-stats",
  description: "The lowest, mean and highest temperature of each weather station",
  version: 2,
  input,
  machine
})
