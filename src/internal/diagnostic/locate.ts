import { CR, isBreak, isContinuation, LF, SPACE, textAt } from "../text/bytes.ts"
import { escapeControls } from "../text/escape.ts"
import type { Problem } from "./problem.ts"
import type { Detail, Diagnostic, Excerpt } from "./types.ts"

/** How many bytes of a line are shown before the fault, and from it on. */
const BEFORE = 48
const AFTER = 64

const characterStart = (bytes: Uint8Array, at: number, floor: number): number => {
  let start = at
  while (start > floor && start > at - 3 && isContinuation(bytes[start]!)) start--
  return start
}

export const excerptAt = (bytes: Buffer, lineStart: number, start: number, end: number): Excerpt => {
  const from = start - lineStart > BEFORE ? characterStart(bytes, start - BEFORE, lineStart) : lineStart
  let plain = true
  let to = from
  for (; to < start + AFTER && !isBreak(bytes[to]!); to++) if (bytes[to]! < SPACE || bytes[to]! > 0x7e) plain = false
  const head = from > lineStart ? "…" : ""
  const tail = isBreak(bytes[to]!) ? "" : "…"
  if (tail !== "") to = characterStart(bytes, to, start)
  const stop = Math.min(end, to)
  if (plain) {
    const shift = head.length - from
    return { text: head + textAt(bytes, from, to) + tail, start: start + shift, end: stop + shift }
  }
  const before = head + escapeControls(textAt(bytes, from, start))
  const upToEnd = before + escapeControls(textAt(bytes, start, stop))
  return { text: upToEnd + escapeControls(textAt(bytes, stop, to)) + tail, start: before.length, end: upToEnd.length }
}

export const diagnostic = (
  detail: Detail,
  source: string,
  line: number,
  column: number,
  excerpt?: Excerpt,
  hint?: string
): Diagnostic => {
  // A format's own keywords and names may have controls in them too.
  const report = { _tag: detail._tag, source, line, column, message: "", excerpt, hint: hint && escapeControls(hint) }
  Object.assign(report, detail).message = escapeControls(detail.message)
  return report as Diagnostic
}

/** Gives a problem its line and column, counting from a record that starts at `recordStart`, on `firstLine`. */
export const locate = (
  { detail, end, hint, start }: Problem,
  bytes: Buffer,
  recordStart: number,
  firstLine: number,
  source: string
): Diagnostic => {
  let line = firstLine
  let lineStart = recordStart
  let column = 1
  for (let at = recordStart; at < start; at++) {
    const byte = bytes[at]!
    if (isBreak(byte)) {
      if (byte !== CR || bytes[at + 1] !== LF) line++
      lineStart = at + 1
      column = 1
    } else if (!isContinuation(byte)) column++
  }
  return diagnostic(detail, source, line, column, excerptAt(bytes, lineStart, start, end), hint)
}
