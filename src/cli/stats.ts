import type { Job } from "../index.ts"
import { escapeControls } from "../internal/text/escape.ts"
import { byKind, total } from "./badLines.ts"
import { type ErrorFormat, jsonLine } from "./terminal.ts"

const MOST_FILES = 20

const counted = (counts: Readonly<Record<string, number>>): string =>
  total(counts) === 0 ? "0" : `${total(counts)} (${byKind(counts)})`

/** By input where those have names, and by file where there are more files than that. */
const breakdown = ({ files = [], inputs = {}, lines }: Job.Summary): Array<string> => {
  const named = Object.entries(inputs).map(([name, own]) => ({ name, lines: own.lines }))
  const listed = files.length > named.length ? files : []
  const row = (own: { name: string; lines: number }): string =>
    `${String(Math.round((own.lines / (lines || 1)) * 100)).padStart(10)}%  ${own.lines} in ${escapeControls(own.name)}`
  const rest = listed.length > MOST_FILES ? [`${" ".repeat(13)}and ${listed.length - MOST_FILES} more files`] : []
  return [...[...named, ...listed.slice(0, MOST_FILES)].map(row), ...rest]
}

export const stats = (summary: Job.Summary, format: ErrorFormat): string => {
  const { actions, badLines, bytes, files, ignored, inputs, keys, lines, outputs, resumed } = summary
  const late = badLines["LateRecord"] ?? 0
  const seconds = Math.round(process.uptime() * 1000) / 1000
  const peakMemoryBytes = process.resourceUsage().maxRSS * 1024
  const linesPerSecond = Math.round((lines - (resumed?.lines ?? 0)) / seconds)
  const bytesPerSecond = Math.round((bytes - (resumed?.bytes ?? 0)) / seconds)
  if (format === "json") {
    const counts = { lines, inputs, files, actions, outputs, ignored, late, badLines, keys }
    const costs = { seconds, peakMemoryBytes, linesPerSecond, bytesPerSecond }
    return jsonLine({ _tag: "Stats", ...counts, ...costs })
  }
  return [
    `lines        ${lines}`,
    ...breakdown(summary),
    `actions      ${counted(actions)}`,
    `outputs      ${outputs}`,
    `ignored      ${ignored}`,
    `late         ${late}`,
    `bad lines    ${counted(badLines)}`,
    ...(keys === undefined ? [] : [`keys         ${keys}`]),
    `time         ${seconds.toFixed(2)} s`,
    `peak memory  ${Math.round(peakMemoryBytes / 2 ** 20)} MB`,
    `throughput   ${linesPerSecond} lines/s, ${(bytesPerSecond / 2 ** 20).toFixed(1)} MB/s\n`
  ].join("\n")
}
