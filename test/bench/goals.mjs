// The kinds of comparison. Each takes the figure that it must reach and the one aimed at, where there are any.

const duration = (seconds) => (seconds < 1 ? `${(seconds * 1000).toFixed(0)} ms` : `${seconds.toFixed(2)} s`)
const size = (megabytes) => `${megabytes.toFixed(0)} MB`

const goal = (kind) => (must, aim) => ({ ...kind, must, aim })

/** Its `figure` is of two results' `quantity`: ours, and that of the run beside it. */
const ratio = (quantity, show, words, atMost) =>
  goal({ quantity, show, atMost, unit: "×", words, figure: (ours, other) => (atMost ? ours / other : other / ours) })

export const speed = ratio("seconds", duration, "as fast", false)
export const processorSpeed = ratio("processorSeconds", duration, "as fast", false)
export const time = ratio("seconds", duration, "the time", true)
export const memory = ratio("megabytes", size, "the memory", true)
export const anonymousMemory = ratio("anonymousMegabytes", size, "the memory", true)

const limit = (quantity, show, unit) => goal({ quantity, show, unit, atMost: true, figure: (ours) => ours })

export const seconds = limit("seconds", duration, " s")
export const peak = limit("megabytes", size, " MB")
export const anonymousPeak = limit("anonymousMegabytes", size, " MB")
