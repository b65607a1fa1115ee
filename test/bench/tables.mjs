// Results as Markdown tables, and back.
import { availableParallelism, cpus, totalmem, type } from "node:os"
import { parseLead } from "./goals.mjs"
import { gnuTime, SLOW_SECONDS } from "./measure.mjs"

const HEADINGS = ["case", "contender", "time", "peak memory", "result", "must reach", "aim"]

const duration = (seconds) => (seconds < 1 ? `${(seconds * 1000).toFixed(0)} ms` : `${seconds.toFixed(2)} s`)

const cells = (row, first) => {
  // A figure is NaN when either side has no measurement.
  const figures = row.goals.map((goal) => ({ goal, value: Number(goal.figure(row, first)) }))
  const targets = (level) =>
    figures
      .filter(({ goal }) => goal[level] !== undefined)
      .map(({ goal, value }) => {
        const verdict = Number.isNaN(value) ? "" : goal.meets(value, goal[level]) ? " ✓" : " ✗"
        return goal.bound(goal[level]) + verdict
      })
  const results = figures.filter(({ value }) => !Number.isNaN(value)).map(({ goal, value }) => goal.describe(value))
  return [
    row.name,
    row.seconds ? duration(row.seconds) + (row.ranOnce ? " †" : "") : "",
    row.megabytes ? `${row.megabytes.toFixed(0)} MB` : "",
    row.missing ? "not installed" : row.failure ? `**failed: ${row.failure}**` : results.join("; "),
    targets("must").join("; "),
    targets("aim").join("; ")
  ]
}

const markdown = (rows) => {
  const widths = HEADINGS.map((heading, i) => Math.max(heading.length, ...rows.map((row) => row[i].length)))
  return [HEADINGS, widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, i) => cell.padEnd(widths[i])).join(" | ")} |`)
    .join("\n")
}

export const hardware = () =>
  `${cpus()[0]?.model.trim() ?? process.arch}, ${availableParallelism()} cores, ` +
  `${Math.round(totalmem() / 2 ** 30)} GB, ${type()}, Node ${process.versions.node}.`

export const table = (results, scale) => {
  const [{ rounds }] = results
  const rows = results.flatMap(({ name, rows }) => rows.map((row, i) => [i === 0 ? name : "", ...cells(row, rows[0])]))
  const notes = [
    rounds === 1 ? "One run each." : `Medians of ${rounds} runs.`,
    results.some(({ rows }) => rows.some((row) => row.ranOnce)) && `† Slower than ${SLOW_SECONDS} s, so run once.`,
    scale !== 1 && `Inputs are ${scale} times the sizes shown.`,
    gnuTime === undefined && "GNU time is not installed, so memory was not measured.",
    hardware()
  ]
  return `${markdown(rows)}\n\n${notes.filter(Boolean).join(" ")}`
}

/** The cases in a `table`, each with linemill's lead over its peers. */
export const readLeads = (text) => {
  const cases = []
  for (const line of text.split("\n").filter((line) => line.startsWith("|"))) {
    const [, name, peer, , , result] = line.split("|").map((cell) => cell.trim())
    if (name !== "") cases.push({ name, leads: [] })
    const ratio = parseLead(result)
    if (!Number.isNaN(ratio)) cases.at(-1).leads.push({ peer, ratio })
  }
  return cases.filter(({ leads }) => leads.length > 0)
}
