// The programs that are timed. A contender has a `name` and a `command({ workload, shape, file, folder })`, which may
// prepare `folder`, its empty working directory, and returns the arguments to run there. The rest is optional:
//   input      what differs from its case's input
//   peer       it is not ours, so `--peers` selects it
//   installed  whether it can run on this machine
//   stdin      it reads the input from stdin
//   output     the file or folder in `folder` that it writes in place of stdout
//   apart      it does another job than the others, so its output is not compared
//   exitCode   the code that it must end with, if not 0
import { execFileSync, spawnSync } from "node:child_process"
import { existsSync } from "node:fs"
import { join } from "node:path"

export const root = join(import.meta.dirname, "..", "..")

const node = process.execPath
const cli = [node, join(root, "dist", "linemill.cjs")]

export const ownFile = (name) => join(import.meta.dirname, name)
export const peerFile = (name) => join(import.meta.dirname, "peers", name)

export const onPath = (program) => () => spawnSync(program, ["--version"], { stdio: "ignore" }).error === undefined

/**
 * The command, on the bundled pipeline that the workload is named after, or on the file `pipeline`. `inputs` maps the
 * names of several inputs to the files in the workload's folder.
 */
export const linemill = ({ flags = [], inputs, name = "linemill", pipeline, use = "run", ...rest } = {}) => ({
  name,
  command: ({ file, workload }) => [
    ...cli,
    use,
    pipeline ? ownFile(pipeline) : workload,
    ...(inputs ? Object.entries(inputs).flatMap(([own, part]) => ["--input", `${own}=${join(file, part)}`]) : [file]),
    ...flags
  ],
  output: flags.includes("-o") ? flags[flags.indexOf("-o") + 1] : undefined,
  ...rest
})

export const describing = (input) => ({
  name: "`new --from`",
  input,
  apart: true,
  command: ({ file }) => [...cli, "new", "sales", "--from", file]
})

export const api = (name, script) => ({
  name,
  command: ({ file, workload }) => [node, ownFile(`interfaces/${script}`), workload, file]
})

export const bareNode = { name: "`node -e 0`", apart: true, command: () => [node, "-e", "0"] }

export const peer = (name, command, rest) => ({ name, peer: true, command, ...rest })

export const script = (source, ...args) => peer("script", ({ file }) => [node, peerFile(source), ...args, file])

export const mawk = peer("mawk", ({ file, workload }) => ["mawk", "-f", peerFile(`${workload}.awk`), file], {
  installed: onPath("mawk")
})

export const stl = peer(
  "C++",
  ({ folder, workload }) => {
    // Beside the working directory, which is emptied for every run.
    const binary = join(folder, "..", "stl")
    if (!existsSync(binary)) execFileSync("g++", ["-O2", "-o", binary, peerFile("stl.cpp")])
    return [binary, workload]
  },
  { installed: onPath("g++"), stdin: true }
)
