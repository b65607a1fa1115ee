import stationStats from "../../pipelines/station-stats.ts"
import { type Machine, SortedMap } from "../index.ts"
import { sumOfInteger } from "../internal/machine/aggregate/exactSum.ts"

/** The sum is `carried + sum`. */
type Version1 = SortedMap.SortedMap<
  string,
  Readonly<Record<"min" | "max" | "count" | "sum", number> & { carried: bigint }>
>

const fromVersion1 = (stations: Version1): Machine.State<typeof stationStats.machine> =>
  SortedMap.fromIterable(
    Array.from(stations, ([station, { carried, count, max, min, sum }]) => [
      station,
      { min, mean: { sum: sumOfInteger(carried + BigInt(sum)), count }, max }
    ])
  )

export default { ...stationStats, upgrade: { 1: fromVersion1 } }
