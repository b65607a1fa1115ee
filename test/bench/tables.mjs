// Results as Markdown tables, and back.
import { availableParallelism, cpus, totalmem, type } from "node:os"
import { gnuTime } from "./measure.mjs"

const HEADINGS = ["Work", "Beside", "linemill", "Other", "Result", "Must", "Aim"]

const cells = ({ goal, other, ours }) => {
  const { atMost, quantity, show, unit, words } = goal
  const shown = (result) => result?.problem ?? (result?.[quantity] > 0 ? show(result[quantity]) : "")
  // NaN, if either side has no measurement.
  const figure = Number(goal.figure(ours[quantity], other?.[quantity]))
  const verdict = (target) => (Number.isNaN(figure) ? "" : (atMost ? figure <= target : figure >= target) ? " ✓" : " ✗")
  const against = (target) => (target === undefined ? "" : `${atMost ? "≤" : "≥"} ${target}${unit}${verdict(target)}`)
  const result = words && !Number.isNaN(figure) ? `${figure.toFixed(2)}× ${words}` : ""
  return [other?.name ?? "", shown(ours), shown(other), result, against(goal.must), against(goal.aim)]
}

const markdown = (rows) => {
  const widths = HEADINGS.map((heading, i) => Math.max(heading.length, ...rows.map((row) => row[i].length)))
  return [HEADINGS, widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, i) => cell.padEnd(widths[i])).join(" | ")} |`)
    .join("\n")
}

const hardware = () =>
  `${cpus()[0]?.model.trim() ?? process.arch}, ${availableParallelism()} cores, ` +
  `${Math.round(totalmem() / 2 ** 30)} GB, ${type()}, Node ${process.versions.node}.`

export const table = (rows, { scale }) => {
  const notes = [
    scale !== 1 && `Inputs are ${scale} times the sizes shown.`,
    gnuTime === undefined && "GNU time is not installed, so neither memory nor processor time was measured.",
    hardware()
  ]
  const lines = rows.map((row, i) => [row.work === rows[i - 1]?.work ? "" : row.work, ...cells(row)])
  return `${markdown(lines)}\n\n${notes.filter(Boolean).join(" ")}`
}

/** The works in a `table`, each with how many times as fast as its peers linemill is. */
export const readLeads = (text) => {
  const works = []
  for (const line of text.split("\n").filter((own) => own.startsWith("|"))) {
    const [, name, peer, , , result] = line.split("|").map((cell) => cell.trim())
    if (name !== "") works.push({ name, leads: [] })
    if (result.endsWith("× as fast")) works.at(-1).leads.push({ peer, ratio: parseFloat(result) })
  }
  return works.filter(({ leads }) => leads.length > 0)
}
