import type { Job } from "../index.ts"
import { byKind, total } from "./badLines.ts"
import type { ErrorFormat } from "./terminal.ts"

const counted = (counts: Readonly<Record<string, number>>): string =>
  total(counts) === 0 ? "0" : `${total(counts)} (${byKind(counts)})`

export const stats = ({ actions, badLines, ignored, lines, outputs }: Job.Summary, format: ErrorFormat): string => {
  const seconds = Math.round(process.uptime() * 1000) / 1000
  const peakMemoryBytes = process.resourceUsage().maxRSS * 1024
  if (format === "json")
    return `${JSON.stringify({ _tag: "Stats", lines, actions, outputs, ignored, badLines, seconds, peakMemoryBytes })}\n`
  return [
    `lines        ${lines}`,
    `actions      ${counted(actions)}`,
    `outputs      ${outputs}`,
    `ignored      ${ignored}`,
    `bad lines    ${counted(badLines)}`,
    `time         ${seconds.toFixed(2)} s`,
    `peak memory  ${Math.round(peakMemoryBytes / 2 ** 20)} MB\n`
  ].join("\n")
}
