/** Reports are written straight to bytes: a file can hold millions of bad lines. */
import { COLON, LF, SPACE } from "../text/bytes.ts"
import { type ByteWriter, type Write, writeToString } from "../text/ByteWriter.ts"
import { escapeControls } from "../text/escape.ts"
import { writeJson, writeJsonString } from "../text/json.ts"
import type { Report } from "./types.ts"

const CARET = 0x5e

const wide = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\p{Emoji_Presentation}]/u

/** Terminal cells, near enough to put the carets under the fault. */
const cellWidth = (text: string, start: number, end: number): number => {
  let at = start
  while (at < end && text.charCodeAt(at) < 0x300) at++
  let width = at - start
  if (at < end) for (const char of text.slice(at, end)) width += /\p{Mn}/u.test(char) ? 0 : wide.test(char) ? 2 : 1
  return width
}

const digitCount = (value: number): number => {
  let count = 1
  for (let limit = 10; value >= limit; limit *= 10) count++
  return count
}

const MOST_REMEMBERED = 64

/** Reports mostly repeat a few sources, hints and the like, so each place remembers the bytes of its latest. */
const remembering = (spell: (text: string) => string): Write<string> => {
  const known = new Map<string, Buffer>()
  const learn = (text: string): Buffer => {
    if (known.size === MOST_REMEMBERED) known.clear()
    const bytes = Buffer.from(spell(text))
    known.set(text, bytes)
    return bytes
  }
  return (out, text) => out.raw(known.get(text) ?? learn(text))
}

export const humanWriter = (color: boolean): ((out: ByteWriter, report: Report) => void) => {
  const [red, blue, reset] = color ? ["\x1b[1;31m", "\x1b[34m", "\x1b[0m"] : ["", "", ""]
  const heading = Buffer.from(`${red}error${reset}: `)
  const bar = Buffer.from(` ${blue}|${reset}`)
  const writeSource = remembering((source) => `${blue}-->${reset} ${escapeControls(source)}:`)
  const writeHint = remembering((hint) => ` ${blue}=${reset} ${hint}\n`)

  return (out, { column, excerpt, hint, line, message, source }) => {
    const margin = digitCount(line) + 1
    out.raw(heading)
    out.text(message)
    out.byte(LF)
    out.repeat(SPACE, margin)
    writeSource(out, source)
    out.int(line)
    out.byte(COLON)
    out.int(column)
    out.byte(LF)
    if (excerpt !== undefined) {
      out.repeat(SPACE, margin)
      out.raw(bar)
      out.byte(LF)
      out.byte(SPACE)
      out.int(line)
      out.raw(bar)
      out.byte(SPACE)
      out.text(excerpt.text)
      out.byte(LF)
      out.repeat(SPACE, margin)
      out.raw(bar)
      out.repeat(SPACE, 1 + cellWidth(excerpt.text, 0, excerpt.start))
      out.text(red)
      out.repeat(CARET, Math.max(1, cellWidth(excerpt.text, excerpt.start, excerpt.end)))
      out.text(reset)
      out.byte(LF)
    }
    if (hint === undefined) return
    out.repeat(SPACE, margin)
    writeHint(out, hint)
  }
}

const asJson = (value: unknown): string => escapeControls(writeToString(writeJson, value))

/** The properties that take few values. */
const steady = new Set(["source", "hint", "field", "expected", "encoding"])

const propertyWriter = (name: string): Write => {
  // The one that failed a stream is an Error, with a name.
  if (name === "name" || name === "_tag") return () => {}
  const head = `,${JSON.stringify(name)}:`
  if (steady.has(name)) return remembering((value) => head + asJson(value))
  const headBytes = Buffer.from(head)
  return (out, value) => {
    out.raw(headBytes)
    if (typeof value === "number") out.int(value)
    else if (typeof value === "string") writeJsonString(out, value, escapeControls)
    else if (name === "excerpt") writeJsonString(out, value.text, escapeControls)
    else out.text(asJson(value))
  }
}

const writeOpening = remembering((tag) => `{"_tag":${asJson(tag)}`)
const propertyWriters = new Map<string, Write>()

export const writeJsonReport = (out: ByteWriter, report: Report): void => {
  writeOpening(out, report._tag)
  for (const name in report) {
    const value = (report as any)[name]
    if (value === undefined) continue
    let write = propertyWriters.get(name)
    if (write === undefined) propertyWriters.set(name, (write = propertyWriter(name)))
    write(out, value)
  }
  out.text("}")
}

/** The report as the command shows it: the message, the position, and the line with the fault marked. */
export const render = (report: Report, options: { readonly color?: boolean } = {}): string =>
  writeToString(options.color ? writeColored : writePlain, report)

const [writePlain, writeColored] = [humanWriter(false), humanWriter(true)]

/** The report as one line of JSON, without a line end. */
export const toJson = (report: Report): string => writeToString(writeJsonReport, report)
