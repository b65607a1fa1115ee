// The benchmark's entry point. It prints tables to stdout and progress to stderr.
import { spawnSync } from "node:child_process"
import { mkdtempSync, rmSync } from "node:fs"
import { constants, tmpdir } from "node:os"
import { join } from "node:path"
import { Command, InvalidArgumentError } from "commander"
import { groups } from "./cases.mjs"
import { env, measure } from "./measure.mjs"
import { writeTable } from "./page.mjs"
import { hardware, table } from "./tables.mjs"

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
  .option("--only <regex>", 'the cases to run, by names such as "core/sushi 10M"', pattern)
  .option("--peers <regex>", "the peers to run, by name", pattern)
  .option("--runs <n>", "runs of each contender", (text) => Math.ceil(positive(text)), 3)
  .option("--scale <factor>", "multiply the size of every input", positive, 1)
  .option("--write", "update docs/performance.md and its chart")
  .addHelpText("after", `\nGroups: ${Object.keys(groups).join(", ")}, collections`)
  .parse()
const { only = /^/, peers = /^/, runs, scale, write } = program.opts()

const selected = Object.entries(groups)
  .map(([group, cases]) => ({ group, cases: cases.filter(({ name }) => only.test(`${group}/${name}`)) }))
  .filter(({ cases }) => cases.length > 0)
const withCollections = only.test("collections/")
if (selected.length === 0 && !withCollections) program.error(`error: no case matches ${only}`)

const scratch = mkdtempSync(join(tmpdir(), "linemill-bench-"))
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }))
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(128 + constants.signals[signal]))

const report = (group, text) => {
  console.log(`## ${group}\n\n${text}\n`)
  if (write) writeTable(group, text)
}

for (const { group, cases } of selected) {
  const results = []
  for (const benchCase of cases) {
    console.error(`${group}/${benchCase.name}`)
    // The first row is the baseline, so it runs even if it is a peer that was not asked for.
    const rows = benchCase.rows.filter(({ peer, name }, i) => i === 0 || !peer || peers.test(name))
    const result = await measure({ ...benchCase, rows }, { runs, scale, scratch })
    if (result.rows.some(({ failure }) => failure)) process.exitCode = 1
    results.push(result)
  }
  report(group, table(results, scale))
}

if (withCollections) {
  console.error("collections")
  const { status, stdout } = spawnSync(process.execPath, [join(import.meta.dirname, "collections.mjs")], {
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"]
  })
  if (status !== 0) process.exitCode = 1
  report("collections", status === 0 ? `${stdout.trim()}\n\n${hardware()}` : "**failed**")
}
