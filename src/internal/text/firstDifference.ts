import { clip, escapeControls } from "./escape.ts"

/** One at a time, since an array of them takes many times the room of the text. */
function* linesOf(text: string): Generator<string, undefined> {
  let at = 0
  for (let end; (end = text.indexOf("\n", at)) >= 0; at = end + 1)
    yield text.slice(at, text[end - 1] === "\r" ? end - 1 : end)
  if (at < text.length) yield text.slice(at)
}

/** Compares lines, since editors and git change line ends and the last newline. */
export const firstDifference = (expected: string, actual: string): string | undefined => {
  const [wanted, got] = [linesOf(expected), linesOf(actual)]
  for (let line = 1; ; line++) {
    const [a, b] = [wanted.next().value, got.next().value]
    if (a !== b) return `${line}\n${contrast(a, b)}`
    if (a === undefined) return undefined
  }
}

const contrast = (expected: string | undefined, actual: string | undefined): string => {
  const [a = "", b = ""] = [expected, actual]
  let same = 0
  while (same < a.length && a[same] === b[same]) same++
  const from = Math.max(0, same - 60)
  const shown = (line: string | undefined): string =>
    line === undefined ? "(no more lines)" : `"${from > 0 ? "…" : ""}${escapeControls(clip(line.slice(from), 120))}"`
  return `    expected: ${shown(expected)}\n    actual:   ${shown(actual)}`
}
