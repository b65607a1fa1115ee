/** Compiles a pattern into straight-line code that prints it. */
import type { ByteWriter } from "../../../text/ByteWriter.ts"
import { Code } from "../../../text/generate.ts"
import { DAY, midnight, MINUTE, MONTHS, RANGE, WEEKDAYS } from "./calendar.ts"
import { has, isDirective, isOfDate, type Token } from "./pattern.ts"
import type { Zone } from "./zone.ts"

/** Takes milliseconds since 1970, and nanoseconds past them. Says whether the pattern can spell the year. */
export type PrintTime = (out: ByteWriter, time: number, nanos: number) => boolean

const padded = (value: number, width: number, flag: string): string =>
  String(value).padStart(flag === "-" ? 0 : width, "0")

const dateText = (token: Token, date: Date): string => {
  if (!isDirective(token)) return token
  const { flag, letter } = token
  const year = date.getUTCFullYear()
  const name = letter.toLowerCase() === "b" ? MONTHS[date.getUTCMonth()]! : WEEKDAYS[date.getUTCDay()]!
  if (letter === "Y") return padded(year, 4, "")
  if (letter === "y") return padded(year % 100, 2, "")
  if (letter === "m") return padded(date.getUTCMonth() + 1, 2, flag)
  if (letter === "d") return padded(date.getUTCDate(), 2, flag)
  if (letter === "e") return String(date.getUTCDate()).padStart(flag === "-" ? 0 : 2)
  if (letter === "j") return padded((date.getTime() - midnight(year, 1, 1)) / DAY + 1, 3, flag)
  return letter === "a" || letter === "b" ? name.slice(0, 3) : name
}

/** Prints a run of tokens that depend only on the day, remembering the last. */
const dateWriter = (tokens: ReadonlyArray<Token>): ((out: ByteWriter, day: number) => void) => {
  let lastDay = NaN
  let bytes = Buffer.alloc(0)
  return (out, day) => {
    if (day !== lastDay) {
      const date = new Date(day * DAY)
      bytes = Buffer.from(tokens.map((token) => dateText(token, date)).join(""))
      lastDay = day
    }
    out.raw(bytes)
  }
}

const writeOffset = (out: ByteWriter, offset: number, hasColon: boolean): void => {
  const minutes = Math.abs(offset) / MINUTE
  out.byte(offset < 0 ? 0x2d : 0x2b)
  out.digits(minutes / 60, 2)
  if (hasColon) out.byte(0x3a)
  out.digits(minutes % 60, 2)
}

/** Nothing for a whole second, and otherwise three, six or nine digits. */
const writeFraction = (out: ByteWriter, nanos: number): void => {
  if (nanos === 0) return
  const count = nanos % 1_000_000 === 0 ? 3 : nanos % 1000 === 0 ? 6 : 9
  out.byte(0x2e)
  out.digits(nanos / 10 ** (9 - count), count)
}

const clockParts: Readonly<Record<string, string>> = {
  H: "hours",
  k: "hours",
  I: "(hours % 12 || 12)",
  l: "(hours % 12 || 12)",
  M: "(millis / 60000 | 0) % 60",
  S: "(millis / 1000 | 0) % 60"
}

/** `digits` is how many `%f` prints. `whole` is the pattern that the tokens are a part of. */
export const compilePrint = (
  tokens: ReadonlyArray<Token>,
  zone: Zone,
  digits: number,
  whole: ReadonlyArray<Token>
): PrintTime => {
  const code = new Code()
  const statement = (token: Token): string => {
    if (!isDirective(token)) return Array.from(Buffer.from(token), (byte) => `out.byte(${byte})`).join("\n")
    const { flag, letter } = token
    const part = clockParts[letter]
    if (part !== undefined) {
      if (flag === "-") return `out.int(${part})`
      return "kl".includes(letter) ? `if (${part} < 10) out.byte(32)\nout.int(${part})` : `out.digits(${part}, 2)`
    }
    const fraction = "(millis % 1000 * 1000000 + nanos)"
    if (flag === ".") return `${code.bind(writeFraction)}(out, ${fraction})`
    const count = letter === "L" ? 3 : Number(flag) || digits
    if (letter === "f" || letter === "L")
      return `out.digits(${count === 3 ? "millis % 1000" : `${fraction} / ${10 ** (9 - count)}`}, ${count})`
    if (letter === "p") return `out.byte(hours < 12 ? 65 : 80)\nout.byte(77)`
    const offset = `${code.bind(writeOffset)}(out, offset, ${flag === ":"})`
    if (letter === "z") return offset
    return `{ const [name] = offset === exact ? ${code.bind(zone)}.abbreviations(time) : []
      if (name === undefined) ${offset}
      else out.text(name) }`
  }
  const statements: Array<string> = []
  for (let at = 0; at < tokens.length;) {
    let end = at
    for (let token; (token = tokens[end]) !== undefined && (!isDirective(token) || isOfDate(token));) end++
    const run = tokens.slice(at, Math.max(end, at + 1))
    const isDated = end > at && run.some(isDirective)
    statements.push(isDated ? `${code.bind(dateWriter(run))}(out, day)` : run.map(statement).join("\n"))
    at += run.length
  }
  // Old local times are some seconds off the minute, which a printed offset cannot say.
  const showsOffset = has(whole, "offset") || has(whole, "zone")
  const [min, max] = whole.some((token) => isDirective(token) && token.letter === "y")
    ? [midnight(1969, 1, 1), midnight(2069, 1, 1) - 1]
    : [RANGE.min, RANGE.max]
  return code.build(
    "out, time, nanos",
    `const exact = ${code.bind(zone)}.offsetAt(time)
    const offset = ${showsOffset ? `Math.trunc(exact / ${MINUTE}) * ${MINUTE}` : "exact"}
    const local = time + offset
    if (local < ${min} || local > ${max}) return false
    const day = Math.floor(local / ${DAY}), millis = (local - day * ${DAY}) | 0, hours = millis / 3600000 | 0
    ${statements.join("\n")}
    return true`
  )
}
