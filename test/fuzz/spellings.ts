// Numbers and times as tables spell them, read the slow and obvious way.

/** Strict; lenient where the point is the usual mark, or the comma; a JSON value without quotes; or delimited. */
export type Marks = "." | ".," | ",." | "json" | "mixed"

export const isLenient = (marks: Marks) => marks !== "." && marks !== "json"

/** The decimal mark of the file so far. */
export const file: { mark?: string | undefined } = {}

/** Only a good record settles the mark. */
export const asRecord = <A>(read: () => A, isGood: (result: A) => boolean) => {
  const { mark } = file
  const result = read()
  if (!isGood(result)) file.mark = mark
  return result
}

/** A number without an exponent or needless zeros. */
export const plain = (literal: string) => {
  const [, sign, whole, fraction = "", exponent = "0"] = /^(-?)(\d+)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(literal) ?? []
  if (whole === undefined || Math.abs(+exponent) > 400) return "?"
  const scaled = String(BigInt(whole + fraction) * 10n ** BigInt(500 - fraction.length + +exponent)).padStart(501, "0")
  return `${sign}${scaled.slice(0, -500)}.${scaled.slice(-500)}`.replace(/0+$/, "").replace(/\.$/, "")
}

const GAP = "[ \\u00a0\\u2009\\u202f]*"
const signed = new RegExp(`^${GAP}([-+−–(]?)${GAP}([\\d.,](?:.*[\\d.,])?)${GAP}([-+−)]?)${GAP}$`, "s")
const signs = { "#": "", "+#": "", "#+": "", "-#": "-", "−#": "-", "–#": "-", "#-": "-", "#−": "-", "(#)": "-" }
const grouped = /^(?:\d*|[1-9]\d{0,2}([,. '’\u00a0\u2009\u202f])\d{3}(?:\1\d{3})*|[1-9]\d?(,)(?:\d\d,)+\d{3})$/

/** Every way to take the digits: with a point for the decimal mark, or with a comma. */
const readings = (digits: string) =>
  [".", ","].flatMap((mark) => {
    const [whole = "", fraction, ...more] = digits.split(mark)
    const groups = grouped.exec(whole)
    if (!groups || more.length > 0 || !/^\d*$/.test(fraction ?? "") || !/\d/.test(digits)) return []
    const tells = fraction !== undefined || /[.,]/.test(groups[1] ?? groups[2] ?? "")
    const point = fraction === undefined ? "" : `.${fraction}`
    return [{ mark: tells ? mark : undefined, hasPoint: point !== "", digits: `0${whole.replace(/\D/g, "")}${point}` }]
  })

/** Reads a number in any spelling by `read`, which takes the strict one. `places` is absent for a float. */
export const spelled = <A>(read: (text: string) => A, places?: number, declared?: string) => {
  const exact = (text: string) => read(places === undefined ? text : plain(text))
  return (text: string, marks: Marks) => {
    if (marks === "." && !declared) return read(text)
    if (marks === "json") return exact(text)
    const [, before = "", body = "", after = ""] = signed.exec(text) ?? []
    const sign = (signs as Record<string, string>)[`${before}#${after}`]
    const [, digits = "", exponent = ""] = /^([^e]*)(e[+-]?\d+)?$/is.exec(body) ?? []
    if (sign === undefined || (exponent && places !== undefined && (places === 0 || !/[+-]/.test(exponent)))) return
    let all = readings(digits)
    if (declared) {
      const own = all.find(({ mark }) => (mark ?? declared) === declared)
      return own && exact(sign + own.digits + exponent)
    }
    const hasTwo = all.length === 2 && all[0]!.mark !== undefined
    if (hasTwo) {
      all = all.filter(
        ({ hasPoint, mark }) => hasPoint && (exponent || (mark === (marks === ",." ? "," : ".") && (places ?? 3) >= 3))
      )
    }
    const [one] = all
    const mark = marks === "mixed" && one?.mark === "." && (!hasTwo || exponent) ? undefined : one?.mark
    if (one === undefined || (mark && file.mark && mark !== file.mark)) return undefined
    const value = exact(sign + one.digits + exponent)
    if (value !== undefined) file.mark ??= mark
    return value
  }
}

export const isoTime = (text: string) => {
  const [, date, hours = "0", minutes = "0", seconds = "0", fraction = "", sign = "+", zoneH = "0", zoneM = "0"] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?: ?Z| ?([+-])(\d\d)(?::?(\d\d))?)?)?$/i.exec(
      text.replace(/^(.{10})  ?(?=\d:\d\d:\d\d)/, "$1 0")
    ) ?? []
  const day = Date.parse(`${date}T00:00:00Z`)
  if (Number.isNaN(day) || !new Date(day).toISOString().startsWith(date!)) return undefined
  if (+hours > 23 || +minutes > 59 || +seconds > 60 || +zoneH > 23 || +zoneM > 59) return undefined
  const millis = Math.min(59_999, +seconds * 1000 + +fraction.padEnd(3, "0").slice(0, 3))
  const time = day + (+hours * 60 + +minutes) * 60_000 + millis - Number(`${sign}1`) * (+zoneH * 60 + +zoneM) * 60_000
  return /^\d{4}-/.test(new Date(time).toISOString()) ? time : undefined
}

export const two = (digits: string | number) => String(digits).padStart(2, "0")

/** The lenient spellings that have no names in them, which are all that damage to the samples can lead to. */
export const anyTime = (cell: string) => {
  const text = cell.replace(/[ \u00a0\u202f]+/g, " ")
  const date =
    /^(?<y>\d{4})([-/])(?<m>\d\d?)\2(?<d>\d\d?)/.exec(text) ??
    /^(?<d>\d\d?)\. ?(?<m>\d\d?)\. ?(?<y>\d{4})\.?/.exec(text) ??
    /^(?<y>\d{4})\. ?(?<m>\d\d?)\. ?(?<d>\d\d?)\.?/.exec(text) ??
    /^(?<y>(?:19|20)\d\d)(?<m>\d\d)(?<d>\d\d)/.exec(text)
  if (!date) return undefined
  const day = `${date.groups!.y}-${two(date.groups!.m!)}-${two(date.groups!.d!)}`
  const after = text.slice(date[0].length)
  if (after === "") return isoTime(day)
  const rest = /^(?:, | - |[ t_:])(.+)$/i.exec(after)?.[1]?.replace(/^(\d\d)(\d\d)(\d\d)(?!\d)/, "$1:$2:$3") ?? ""
  const [, hours, others, half, zone] =
    /^(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?|(?= ?[ap]\.?m))(?: ?([ap])\.?m\.?)? ?(\S*)$/i.exec(rest) ?? []
  if (hours === undefined || (half && (+hours < 1 || +hours > 12))) return undefined
  const hour = half ? (+hours % 12) + (/p/i.test(half) ? 12 : 0) : +hours
  return /^(?:z|[+-].*|)$/i.test(zone!) ? isoTime(`${day}T${two(hour)}${others || ":00"}${zone}`) : undefined
}
