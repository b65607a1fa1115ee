/** Time zones, from the platform's `Intl`. It takes microseconds to answer, so it is asked once for each day. */
import { impossible } from "../shape.ts"
import { DAY, NO_OFFSET, offsetEnd, scanned } from "./calendar.ts"

/** Which instant a local time stands for where clocks go back over it, or skip it. The names are Temporal's. */
export type Disambiguation = "earlier" | "later" | "reject"

export interface Zone {
  readonly name: string
  /** Local time less UTC, in milliseconds. */
  offsetAt(time: number): number
  /** The instant of a local time, or NaN. */
  instant(local: number, disambiguation: Disambiguation): number
  /** What English calls the zone at that instant, such as `CEST`. */
  abbreviations(time: number): ReadonlyArray<string>
}

/** The instants of a local time under the offsets before and after it, if they are its instants. */
export const instantsOf = (zone: Zone, local: number): Array<number> =>
  [...new Set([zone.offsetAt(local - DAY), zone.offsetAt(local + DAY)])]
    .filter((offset) => zone.offsetAt(local - offset) === offset)
    .map((offset) => local - offset)

const fixed = (name: string, offset: number): Zone => ({
  name,
  offsetAt: () => offset,
  instant: (local) => local - offset,
  abbreviations: () => (offset === 0 ? ["UTC"] : [])
})

export const UTC: Zone = fixed("UTC", 0)

const SLOTS = 1 << 16
const UNSTEADY = NO_OFFSET
/** Each English has abbreviations only for the zones near it. */
const LOCALES = ["en-US", "en-GB", "en-AU", "en-NZ", "en-IN", "en-ZA", "en-CA", "en-SG"]

/** Remembers a whole number for each day. Days 180 years apart share a slot. */
const byDay = (find: (day: number) => number): ((day: number) => number) => {
  const table = new Int32Array(SLOTS * 2)
  return (day) => {
    const slot = (day & (SLOTS - 1)) << 1
    // No day has the key 0, which an empty slot has.
    const key = day | 0x40000000
    if (table[slot] !== key) {
      table[slot + 1] = find(day)
      table[slot] = key
    }
    return table[slot + 1]!
  }
}

const regional = (name: string): Zone => {
  let format: Intl.DateTimeFormat | undefined
  const ask = (time: number): number => {
    format ??= new Intl.DateTimeFormat("en-US", { timeZone: name, timeZoneName: "longOffset" })
    const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT(?:(.)(\d+):(\d+)(?::(\d+))?)?$/.exec(
      format.format(time)
    )!
    return ((+hours * 60 + +minutes) * 60 + +seconds) * (sign === "+" ? 1000 : -1000) + 0
  }
  const atMidnight = byDay((day) => ask(day * DAY))
  /** How far into a day of UTC its offset changes. No zone has changed twice in one. */
  const change = byDay((day) => {
    let [before, after] = [0, DAY / 1000]
    while (after - before > 1) {
      const middle = (before + after) >> 1
      if (ask(day * DAY + middle * 1000) === atMidnight(day)) before = middle
      else after = middle
    }
    return after * 1000
  })
  const offsetAt = (time: number): number => {
    const day = Math.floor(time / DAY)
    const offset = atMidnight(day)
    return offset === atMidnight(day + 1) || time - day * DAY < change(day) ? offset : atMidnight(day + 1)
  }
  const steadyOffset = byDay((day) =>
    [-1, 1, 2].every((step) => atMidnight(day + step) === atMidnight(day)) ? atMidnight(day) : UNSTEADY
  )
  const nearChange = (local: number, disambiguation: Disambiguation): number => {
    const instants = instantsOf(zone, local)
    if (instants.length === 1) return instants[0]!
    if (disambiguation === "reject") return NaN
    const choose = disambiguation === "earlier" ? Math.max : Math.min
    return local - choose(offsetAt(local - DAY), offsetAt(local + DAY))
  }
  let namers: ReadonlyArray<Intl.DateTimeFormat> | undefined
  const names = new Map<string, ReadonlyArray<string>>()
  const abbreviations = (time: number): ReadonlyArray<string> => {
    const key = `${offsetAt(time)} ${Math.floor(time / DAY / 32)}`
    if (!names.has(key)) {
      namers ??= LOCALES.map((locale) => new Intl.DateTimeFormat(locale, { timeZone: name, timeZoneName: "short" }))
      names.set(
        key,
        namers.flatMap((namer) => / ([A-Z]{2,5})$/.exec(namer.format(time))?.[1] ?? [])
      )
    }
    return names.get(key)!
  }
  const zone: Zone = {
    name,
    offsetAt,
    abbreviations,
    instant: (local, disambiguation) => {
      const offset = steadyOffset(Math.floor(local / DAY))
      return offset === UNSTEADY ? nearChange(local, disambiguation) : local - offset
    }
  }
  return zone
}

const known = new Map([["UTC", UTC]])

const load = (name: string): Zone => {
  const bytes = Buffer.from(name)
  if (offsetEnd(bytes, 0, bytes.length) === bytes.length) return fixed(name, scanned.offset)
  const refuse = (): never =>
    impossible(
      `there is no \`zone\` "${name}": write an IANA name such as "Europe/Berlin", or an offset such as "+01:00"`
    )
  // Intl takes some abbreviations, but BST is Bangladesh to it, and EST has no summer.
  if (/^(?!utc|gmt)[a-z]{3}$/i.test(name)) refuse()
  const zone = regional(name)
  // Intl's first format takes 15 ms, and its list of names far less. But the list leaves out other names for a zone.
  if (Intl.supportedValuesOf("timeZone").includes(name)) return zone
  try {
    zone.offsetAt(0)
    return zone
  } catch {
    return refuse()
  }
}

export const zoneNamed = (name: string): Zone => {
  if (!known.has(name)) known.set(name, load(String(name)))
  return known.get(name)!
}
