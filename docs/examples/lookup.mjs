// Looks up each station's city between parsing and the machine; then runs the plain pipeline without Effect.
import { Readable } from "node:stream"
import { Effect, Stream } from "effect"
import { Format, Machine, Pipeline, Sink, Source } from "linemill"
import stationStats from "linemill/pipelines/station-stats"

const readings = "LHR;11.0\nLGW;9.5\nCDG;14.2\n"

const cities = new Map(Object.entries({ LHR: "London", LGW: "London", CDG: "Paris" }))

/** Stands in for a database. @param {string} code */
const cityOf = (code) => Effect.delay(Effect.fromNullable(cities.get(code)), "5 millis")

await Effect.gen(function* () {
  const lookUp = yield* Effect.cachedFunction(cityOf)
  yield* Source.text(readings).pipe(
    Format.parse(stationStats.input),
    Stream.mapEffect((reading) => Effect.map(lookUp(reading.station), (station) => ({ ...reading, station }))),
    Machine.transform(stationStats.machine),
    Stream.run(Sink.stdout())
  )
}).pipe(Effect.runPromise)

console.log(await Pipeline.run(stationStats, { text: readings }))

for await (const line of Pipeline.iterate(stationStats, Readable.from([readings]))) {
  console.log(`first: ${line}`)
  break
}
