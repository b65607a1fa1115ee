import { writeToString } from "../text/ByteWriter.ts"
import { escapeControls } from "../text/escape.ts"
import { writeJson } from "../text/json.ts"
import type { Report } from "./types.ts"

const wide = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\p{Emoji_Presentation}]/u

/** Terminal cells, near enough to put the carets under the fault. */
const cellWidth = (text: string, start: number, end: number): number => {
  let at = start
  while (at < end && text.charCodeAt(at) < 0x300) at++
  let width = at - start
  if (at < end) for (const char of text.slice(at, end)) width += /\p{Mn}/u.test(char) ? 0 : wide.test(char) ? 2 : 1
  return width
}

const plain = { red: "", blue: "", reset: "" }
const colours = { red: "\x1b[1;31m", blue: "\x1b[34m", reset: "\x1b[0m" }

/** The report as the command shows it: the message, the position, and the line with the fault marked. */
export const render = (report: Report, options: { readonly color?: boolean } = {}): string => {
  const { blue, red, reset } = options.color ? colours : plain
  const { column, excerpt, hint, line, message, source } = report
  const margin = " ".repeat(String(line).length + 1)
  let text = `${red}error${reset}: ${message}\n${margin}${blue}-->${reset} ${escapeControls(source)}:${line}:${column}\n`
  if (excerpt !== undefined) {
    const indent = " ".repeat(cellWidth(excerpt.text, 0, excerpt.start))
    const carets = "^".repeat(Math.max(1, cellWidth(excerpt.text, excerpt.start, excerpt.end)))
    const bar = `${blue}|${reset}`
    text += `${margin} ${bar}\n ${line} ${bar} ${excerpt.text}\n${margin} ${bar} ${indent}${red}${carets}${reset}\n`
  }
  return hint === undefined ? text : `${text}${margin} ${blue}=${reset} ${hint}\n`
}

/** The report as one line of JSON, without a line end. */
export const toJson = (report: Report): string => {
  const { name: _name, ...fields } = report as Report & { name?: string }
  return escapeControls(writeToString(writeJson, { ...fields, excerpt: report.excerpt?.text }))
}
