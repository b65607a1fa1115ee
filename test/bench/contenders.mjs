// The programs that are timed. A contender has a `name` and a `command({ pipeline, file, folder })`, which may prepare
// `folder`, its empty working directory, and returns the arguments to run there. The rest is optional:
//   peer       it is not ours, so `--peers` selects it and its output is the reference
//   installed  whether it can run on this machine
//   stdin      it reads the input from stdin
//   output     the file in `folder` that it writes in place of stdout
//   normalise  turns its output's bytes into ours, outside the timing
//   silent     it must print nothing
//   exitCode   the code that it must end with, if not 0
import { execFileSync, spawnSync } from "node:child_process"
import { copyFileSync } from "node:fs"
import { join } from "node:path"
import { gunzipSync } from "node:zlib"

export const root = join(import.meta.dirname, "..", "..")

const node = process.execPath
const cli = [node, join(root, "dist", "linemill.cjs")]
const peerFile = (name) => join(import.meta.dirname, "peers", name)

const onPath = (program) => () => spawnSync(program, ["--version"], { stdio: "ignore" }).error === undefined

const resolves = (specifier) => () => {
  try {
    return Boolean(import.meta.resolve(specifier))
  } catch {
    return false
  }
}

const command = (name, [subcommand, ...flags], rest) => ({
  name,
  command: ({ pipeline, file }) => [...cli, subcommand, pipeline, file, ...flags],
  ...rest
})

export const linemill = command("linemill", ["run"])
export const toFile = command("`-o`", ["run", "-o", "out"], { output: "out" })
export const toGzip = command("`.gz` output", ["run", "-o", "out.gz"], { output: "out.gz", normalise: gunzipSync })
export const checkpointed = command("`-o --checkpoint`", ["run", "-o", "out", "--checkpoint", "saved"], {
  output: "out"
})
export const twoJobs = command("`--jobs 2`", ["run", "--jobs", "2"])
export const check = command("`check`", ["check"], { silent: true, exitCode: 1 })
export const skipping = (format) =>
  command(`\`--on-error skip\`, ${format}`, ["run", "--on-error", "skip", "--error-format", format], {
    silent: true,
    exitCode: 3
  })

export const ownFile = {
  name: "a user's file",
  command: ({ pipeline, file, folder }) => {
    const sources = pipeline === "order-book-jsonl" ? [pipeline, "order-book"] : [pipeline]
    for (const name of sources) copyFileSync(join(root, "pipelines", `${name}.ts`), join(folder, `${name}.ts`))
    return [...cli, "run", `./${pipeline}.ts`, file]
  }
}

export const composed = {
  name: "in a composed machine",
  command: ({ file }) => [...cli, "run", join(import.meta.dirname, "interfaces", "composed.mjs"), file]
}

export const fixedWidth = {
  name: "linemill",
  command: ({ file }) => [...cli, "run", join(import.meta.dirname, "interfaces", "fixed-width.ts"), file]
}

export const piped = {
  name: "from a pipe",
  command: ({ pipeline, file }) => ["sh", "-c", 'cat "$0" | "$@"', file, ...cli, "run", pipeline]
}

const api = (name, script) => ({
  name,
  command: ({ pipeline, file }) => [node, join(import.meta.dirname, "interfaces", script), pipeline, file]
})

export const streamApi = api("Stream API", "stream.mjs")
export const promiseApi = api("Promise API", "promise.mjs")
export const iterableApi = api("AsyncIterable API", "iterate.mjs")

export const bareNode = { name: "`node -e 0`", silent: true, command: () => [node, "-e", "0"] }

const peer = (name, command, rest) => ({ name, peer: true, command, ...rest })
const script = (name, [source, ...args], rest) =>
  peer(name, ({ file }) => [node, peerFile(source), ...args, file], rest)

export const readline = peer("readline", ({ pipeline, file }) => [node, peerFile("readline.mjs"), pipeline, file])
export const effect = peer("plain Effect", ({ pipeline, file }) => [node, peerFile("effect.mjs"), pipeline, file])
export const orderedSetScript = script("readline", ["ordered-set.mjs"])
export const stationStatsScript = script("readline", ["station-stats.mjs"])
export const sliceScript = script("readline + slice", ["station-stats.mjs", "fixed-width"])
export const splitScript = script("readline", ["order-book.mjs", "split"])
export const csvParseScript = script("csv-parse", ["order-book.mjs", "csv-parse"], { installed: resolves("csv-parse") })
export const jsonScript = script("readline + JSON.parse", ["order-book.mjs", "json"])
export const regexScript = script("readline + regex", ["visits.mjs"])

export const gunzipReadline = peer(
  "gzip piped to readline",
  ({ pipeline, file }) => [
    "sh",
    "-c",
    'gzip -dc "$0" | "$@"',
    file,
    ...readline.command({ pipeline, file: "/dev/stdin" })
  ],
  { installed: onPath("gzip") }
)

export const mawk = peer("mawk", ({ pipeline, file }) => ["mawk", "-f", peerFile(`${pipeline}.awk`), file], {
  installed: onPath("mawk")
})

let stlBinary
export const stl = peer(
  "C++ STL",
  ({ pipeline, folder }) => {
    if (stlBinary === undefined) {
      // Beside the working directory, which is emptied for every run.
      const binary = join(folder, "..", "stl")
      execFileSync("g++", ["-O2", "-o", binary, peerFile("stl.cpp")])
      stlBinary = binary
    }
    return [stlBinary, pipeline]
  },
  { installed: onPath("g++"), stdin: true }
)

// Miller prints `station;min;mean;max` in floating point. The nudge rounds a tie up, where its sum fell just short.
const roundMiller = (bytes) => {
  const decimal = (figure) => (Math.round(figure * 10 + 1e-9) / 10).toFixed(1)
  return String(bytes).replace(/;(.*)/g, (_, figures) => `=${figures.split(";").map(decimal).join("/")}`)
}

const STATS1 = "--icsvlite --implicit-csv-header --onidx --fs ; stats1 -a min,mean,max -f 2 -g 1 then sort -f 1"

export const miller = peer("Miller", ({ file }) => ["mlr", ...STATS1.split(" "), file], {
  installed: onPath("mlr"),
  normalise: roundMiller
})
