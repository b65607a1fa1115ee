/** Lengths of time, as people and programs write them. Months and years have no fixed length, and are not read. */

const NANOSECOND = 1n
const MILLISECOND = 1_000_000n
const SECOND = 1000n * MILLISECOND

const units = new Map(
  (
    [
      [NANOSECOND, "ns nano nanos nanosecond nanoseconds"],
      [1000n, "us µs μs micro micros microsecond microseconds"],
      [MILLISECOND, "ms msec milli millis millisecond milliseconds"],
      [SECOND, "s sec secs second seconds"],
      [60n * SECOND, "m min mins minute minutes"],
      [3600n * SECOND, "h hr hrs hour hours"],
      [86_400n * SECOND, "d day days"],
      [604_800n * SECOND, "w week weeks"]
    ] as const
  ).flatMap(([size, names]) => names.split(" ").map((name) => [name, size] as const))
)

const LONGEST = 100
const amount = /(\d+)(?:\.(\d+))? ?([a-zµμ]+)(?:,? (?=\d))?/y
const clock = /^(?:(\d+) days?,? )?(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$/
const iso = /^p(?=.)(\d+w)?(\d+d)?(?:t(?=.)([\d.]+h)?([\d.]+m)?([\d.]+s)?)?$/

/** The same length as a run of amounts and units. */
const inUnits = (text: string): string => {
  const [, days = "0", hours, minutes, seconds] = clock.exec(text) ?? []
  if (hours !== undefined) return `${days}d${hours}h${minutes}m${seconds}s`
  return iso.exec(text)?.slice(1).join("") ?? text
}

/** The nanoseconds in `1h30m`, `1.5 hours`, `1:30:00` or `PT1H30M`. A `bare` number counts that unit. */
export const parseDuration = (text: string, bare = ""): bigint | undefined => {
  if (text.length > LONGEST) return undefined
  const unsigned = text.replace(/^[-+−]/, "").toLowerCase()
  const spelled = /^[\d.]+$/.test(unsigned) ? unsigned + bare : inUnits(unsigned)
  let total = 0n
  let previous: bigint | undefined
  amount.lastIndex = 0
  do {
    const [, whole, fraction = "", name = ""] = amount.exec(spelled) ?? []
    const size = units.get(name)
    if (size === undefined || (previous !== undefined && size >= previous)) return undefined
    total += (BigInt(whole + fraction) * size) / 10n ** BigInt(fraction.length)
    previous = size
  } while (amount.lastIndex < spelled.length)
  return /^[-−]/.test(text) ? -total : total
}

/** An option's length of time, given in milliseconds or as text. `use` names the option. */
export const toMillis = (input: number | string, use: string): number => {
  const nanos = typeof input === "string" ? parseDuration(input.trim()) : undefined
  const millis = nanos !== undefined && nanos % MILLISECOND === 0n ? Number(nanos / MILLISECOND) : input
  if (typeof millis === "number" && Number.isSafeInteger(millis) && millis >= 0) return millis
  const found = typeof input === "string" ? JSON.stringify(input) : String(input)
  throw new TypeError(`${use} must be whole milliseconds from 0, or a duration like "5 minutes", found ${found}`)
}
