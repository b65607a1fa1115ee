import { Field, Format, Machine, Pipeline } from "linemill"

/** In tenths of a degree. */
const temperature = Field.decimal({ places: 1 })

const input = Format.delimited(";", Format.line("Reading", { station: Field.text(), temperature }))

/** The sum is `carried + sum`: it moves to the bigint before a number could round it. */
interface Stats {
  readonly min: number
  readonly max: number
  readonly count: number
  readonly sum: number
  readonly carried: bigint
}

const initial: Stats = { min: 0, max: 0, count: 0, sum: 0, carried: 0n }

const add = ({ carried, count, max, min, sum }: Stats, reading: number): Stats => {
  const fits = Number.isSafeInteger(sum + reading)
  return {
    min: count === 0 || reading < min ? reading : min,
    max: count === 0 || reading > max ? reading : max,
    count: count + 1,
    sum: fits ? sum + reading : reading,
    carried: fits ? carried : carried + BigInt(sum)
  }
}

/** Rounded to the nearest tenth, and a tie upward: the floor of the mean plus a half. */
const mean = ({ carried, count, sum }: Stats): number => {
  const [above, below] = [2n * (carried + BigInt(sum)) + BigInt(count), 2n * BigInt(count)]
  return Number(above / below - (above % below < 0n ? 1n : 0n))
}

const machine = Machine.keyed(input, {
  key: "station",
  initial,
  on: { Reading: (stats, { temperature }) => Machine.next(add(stats, temperature)) },
  finish: (stats, station) => {
    const figures = [stats.min, mean(stats), stats.max].map((tenths) => Field.print(temperature, tenths))
    return [`${station}=${figures.join("/")}`]
  }
})

export default Pipeline.make({
  name: "station-stats",
  description: "The lowest, mean and highest temperature of each weather station",
  version: 1,
  input,
  machine
})
