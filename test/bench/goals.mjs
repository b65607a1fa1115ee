// The figures that a row can show. Each compares the row's result with that of its case's first row, and takes the
// value that it must reach and the one aimed at, where there are any.

const times = (ratio) => `${ratio.toFixed(2)}×`

const goal =
  ({ figure, describe, atMost = false, unit = "×" }) =>
  (must, aim) => ({
    figure,
    describe,
    must,
    aim,
    bound: (target) => `${atMost ? "≤" : "≥"} ${target}${unit}`,
    meets: (value, target) => (atMost ? value <= target : value >= target)
  })

const timeRatio = (row, first) => row.seconds / first.seconds

/** For a peer's row: how many times as fast as it linemill is. */
export const lead = goal({ figure: timeRatio, describe: (ratio) => `linemill ${times(ratio)} as fast` })

/** Reads a `lead` back from a table's cell. */
export const parseLead = (cell) => Number(/^linemill ([\d.]+)× as fast/.exec(cell)?.[1])

export const time = goal({ figure: timeRatio, describe: (ratio) => `${times(ratio)} the time`, atMost: true })

export const speed = goal({
  figure: (row, first) => timeRatio(first, row),
  describe: (ratio) => `${times(ratio)} the lines per second`
})

export const memory = goal({
  figure: (row, first) => row.megabytes / first.megabytes,
  describe: (ratio) => `${times(ratio)} the memory`,
  atMost: true
})

export const peak = goal({
  figure: (row) => row.megabytes,
  describe: (megabytes) => `${megabytes.toFixed(0)} MB`,
  atMost: true,
  unit: " MB"
})
