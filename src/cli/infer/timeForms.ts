/** The ways in which times are written, and the patterns that could read each. */

export interface TimeForm {
  /** A RegExp's source, without groups, for times of this form. */
  readonly source: string
  /** Several, where the order of the date's parts is open. */
  readonly styles: ReadonlyArray<string>
  readonly length: number
  readonly hasClock: boolean
}

type Piece = readonly [source: string, ...patterns: Array<string>]

const [N, YY, YEAR, NAME] = ["\\d\\d?", "\\d\\d", "\\d{4}", "[A-Za-z]{3}"]
const FRACTION = "(?:[.,]\\d+)?"

const numeric = (mark: string): Array<Piece> => {
  const piece = (parts: Array<string>, ...orders: Array<string>): Piece => [
    parts.join(mark === "-" ? mark : `\\${mark}`),
    ...orders.map((order) => Array.from(order, (letter) => `%${letter}`).join(mark))
  ]
  // Those who write dots put the day first.
  return [
    piece([YEAR, N, N], "Ymd"),
    piece([N, N, YEAR], "dmY", ...(mark === "." ? [] : ["mdY"])),
    piece([N, N, YY], "dmy", ...(mark === "." ? [] : ["mdy", "ymd"])),
    piece([N, NAME, YEAR], "dbY"),
    piece([N, NAME, YY], "dby")
  ]
}

const DATES: ReadonlyArray<Piece> = [
  ...["-", "/", "."].flatMap(numeric),
  [`${NAME}, ${N} ${NAME} ${YEAR}`, "%a, %d %b %Y"],
  [`${N} ${NAME} ${YEAR}`, "%d %b %Y"],
  [`${NAME} ${N}, ${YEAR}`, "%b %d, %Y"],
  ["\\d{8}", "%Y%m%d"]
]

/** These are dates only before a time of day. */
const BRIEF_DATES: ReadonlyArray<Piece> = [
  ["\\d{6}", "%y%m%d"],
  [`${NAME} +${N}`, "%b %e"],
  [`${YY}-${YY}`, "%m-%d", "%d-%m"],
  [`${YY}\\/${YY}`, "%m/%d", "%d/%m"],
  [`${YY}\\.${YY}`, "%d.%m", "%m.%d"]
]

const JOINTS: ReadonlyArray<Piece> = [
  [" - ", " - "],
  [", ", ", "],
  [" +", " "],
  ...Array.from("T:_-", (own): Piece => [own, own])
]

const CLOCKS: ReadonlyArray<Piece> = [
  [`${N}:${YY}:${YY}${FRACTION}\\s[APap][Mm]`, "%I:%M:%S%.f %p"],
  [`${N}:${YY}\\s[APap][Mm]`, "%I:%M %p"],
  [`${N}:${YY}[APap][Mm]`, "%I:%M%p"],
  [`${N}:${N}:${N}:\\d{1,3}`, "%T:%L"],
  [`${N}:${YY}:${YY}${FRACTION}`, "%T%.f"],
  [`${YY}\\.${YY}\\.${YY}${FRACTION}`, "%H.%M.%S%.f"],
  [`${N}:${YY}`, "%R"],
  ["\\d{6}", "%H%M%S"]
]

const ZONES: ReadonlyArray<Piece> = [
  ["(?:Z|[+-]\\d\\d(?::?\\d\\d)?)", "%z"],
  [" [+-]\\d\\d:?\\d\\d", " %z"],
  // PostgreSQL writes whole hours for a zone that has no abbreviation.
  [" [+-](?:0\\d|1[0-4])(?![:.,]?\\d)", " %z"],
  [" (?:UTC|GMT)", " %Z"]
]

/** Forms that are not a date and then a clock. */
const WHOLE: ReadonlyArray<Piece> = [
  [`${NAME} ${NAME} +${N} ${YY}:${YY}:${YY}${FRACTION} ${YEAR}`, "%a %b %e %T%.f %Y"],
  [`${NAME} ${NAME} +${N} ${YY}:${YY}:${YY} UTC ${YEAR}`, "%a %b %e %T %Z %Y"],
  ["1\\d{12}", "epochMillis"],
  ["1\\d{9}(?:\\.\\d+)?", "epoch"]
]

const ISO = `${YEAR}-${YY}-${YY}[T ]${YY}:${YY}:${YY}${FRACTION}(?:Z| ?[+-]\\d\\d:?\\d\\d)?`

const compiled = new Map<string, RegExp>()

const lengthAt = (source: string, text: string, at: number): number => {
  const pattern = compiled.get(source) ?? compiled.set(source, new RegExp(source, "y")).get(source)!
  pattern.lastIndex = at
  return pattern.exec(text)?.[0].length ?? 0
}

const NOTHING: TimeForm = { source: "", styles: [""], length: 0, hasClock: false }

/** Each way in which one of the forms goes on with one of the pieces. */
const extend = (forms: ReadonlyArray<TimeForm>, pieces: ReadonlyArray<Piece>, text: string): Array<TimeForm> =>
  forms.flatMap((form) =>
    pieces.flatMap(([source, ...patterns]) => {
      const length = lengthAt(source, text, form.length)
      const styles = form.styles.flatMap((style) => patterns.map((pattern) => style + pattern))
      const hasClock = form.hasClock || pieces === CLOCKS || pieces === WHOLE
      return length === 0 ? [] : [{ source: form.source + source, styles, length: form.length + length, hasClock }]
    })
  )

/** The longest time that the text starts with. */
export const timeForm = (text: string): TimeForm | undefined => {
  const dates = extend([NOTHING], DATES, text)
  const times = extend(extend([...dates, ...extend([NOTHING], BRIEF_DATES, text)], JOINTS, text), CLOCKS, text)
  const iso = { source: ISO, styles: ["iso"], length: lengthAt(ISO, text, 0), hasClock: true }
  return [iso, ...extend([NOTHING], WHOLE, text), ...extend(times, ZONES, text), ...times, ...dates]
    .filter(({ length }) => length > 0 && !/[\dA-Za-z]/.test(text[length] ?? ""))
    .toSorted((a, b) => b.length - a.length)[0]
}

export const lacksYear = (style: string): boolean => style.includes("%") && !/%[Yy]/.test(style)
