// The benchmark's entry point. It prints tables to stdout and progress to stderr.
import { mkdtempSync, rmSync } from "node:fs"
import { availableParallelism, constants, tmpdir } from "node:os"
import { join, resolve } from "node:path"
import { Command, InvalidArgumentError } from "commander"
import { groups, summaries } from "./cases.mjs"
import { inputFile } from "./inputs.mjs"
import { measure, runsOf } from "./measure.mjs"
import { writeTable } from "./page.mjs"
import { table } from "./tables.mjs"

const pattern = (source) => {
  try {
    return new RegExp(source, "i")
  } catch (error) {
    throw new InvalidArgumentError(error.message)
  }
}

const positive = (text) => {
  if (Number(text) > 0) return Number(text)
  throw new InvalidArgumentError("Expected a positive number.")
}

const program = new Command("npm run bench --")
  .description("Times the built package beside its peers. Exits with 1 if a contender fails or its output differs.")
  .option("--only <regex>", 'the groups or cases to run, by names such as "machines/sushi 10M"', pattern, /^/)
  .option("--peers <regex>", "the peers to run, by name", pattern, /^/)
  .option("--long", "also run 30 million keys")
  .option("--runs <n>", "the most runs of each contender", (text) => Math.ceil(positive(text)), 3)
  .option("--patience <seconds>", "run a contender no more once it has taken this long", positive, 2)
  .option("--scale <factor>", "multiply the size of every input", positive, 1)
  .option("--keep <folder>", "keep the inputs here, and use those that are there", (path) => resolve(path))
  .option("--prepare", "only make the inputs, for --keep")
  .option("--write", "update docs/performance.md and its chart, after each group")
  .addHelpText("after", `\nGroups: ${Object.keys(groups).join(", ")}. Flink runs if FLINK_HOME is set.`)
  .parse()
const { only, prepare, write } = program.opts()

const selected = Object.entries(groups)
  .map(([group, cases]) => ({ group, cases: cases.filter(({ name }) => only.test(`${group}/${name}`)) }))
  .filter(({ cases }) => cases.length > 0)
const isWhole = ({ cases, group }) => cases.length === groups[group].length
if (selected.length === 0) program.error(`error: no case matches ${only}`)
if (write && !selected.every(isWhole)) program.error('error: --write takes whole groups, as --only "^sums/" gives')
if (prepare && !program.opts().keep) program.error("error: --prepare needs --keep")

const scratch = mkdtempSync(join(tmpdir(), "linemill-bench-"))
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }))
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(128 + constants.signals[signal]))
const options = { keep: join(scratch, "inputs"), ...program.opts(), scratch }

/** On every core. A compressed input waits for the end, as it is made from a plain one. */
const makeInputs = async ({ cases }) => {
  const inputs = cases.flatMap((own) => runsOf(own, options)).flatMap(({ input, problem }) => (problem ? [] : [input]))
  const make = (input) => inputFile(input, options.scale, options.keep)
  const plain = new Map(
    inputs.map(({ lines, shape, workload }) => [[workload, lines, shape].join(), { workload, lines, shape }])
  )
  const left = plain.values()
  await Promise.all(
    Array.from({ length: availableParallelism() }, async () => {
      for (const input of left) await make(input)
    })
  )
  for (const input of inputs) await make(input)
}

const report = async ({ cases, group }) => {
  const rows = []
  for (const benchCase of cases) {
    console.error(`${group}/${benchCase.name}`)
    rows.push(...(await measure(benchCase, options)))
  }
  if (rows.some(({ other, ours }) => [ours, other].some((own) => own?.problem?.includes("failed"))))
    process.exitCode = 1
  const summary = isWhole({ cases, group }) ? (summaries[group]?.(rows) ?? []) : []
  // A peer that did not run is said once, in the summary.
  const shown = summary.length > 0 ? rows.filter(({ other }) => !other.problem?.startsWith("not")) : rows
  const text = table([...shown, ...summary], options)
  console.log(`## ${group}\n\n${text}\n`)
  if (write) writeTable(group, text)
}

for (const own of selected) {
  const start = performance.now()
  await (prepare ? makeInputs : report)(own)
  console.error(`${own.group} took ${((performance.now() - start) / 1000).toFixed(0)} s`)
}
