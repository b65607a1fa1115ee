/** The subcommands and their arguments. */
import type { FileSystem } from "@effect/platform/FileSystem"
import { Command, CommanderError, type Option } from "commander"
import * as Effect from "effect/Effect"
import { test } from "./cases.ts"
import { describe, list } from "./describe.ts"
import { exitCodes } from "./exit.ts"
import type { Host } from "./host.ts"
import { threadsFor } from "./jobs.ts"
import { isPath, load, type Loaded } from "./load.ts"
import { type Flags, options, path } from "./options.ts"
import { run } from "./run.ts"
import { scaffold } from "./scaffold.ts"
import { spark } from "./spark.ts"
import { state } from "./state.ts"
import { type ErrorFormat, errorLine, show, tell } from "./terminal.ts"

/** Gives the exit code. */
type Task = Effect.Effect<number, unknown, FileSystem>

interface Invocation {
  readonly task: Task
  readonly errorFormat: ErrorFormat
  /** It runs a user's file, and has no output file to clean up or checkpoint to save. */
  readonly isTrial: boolean
}

const epilogue = `
Exit codes: 0 done, 1 bad line, 2 wrong usage, 3 lines skipped, 4 I/O failed, 70 the pipeline threw.
"linemill <command> --help" lists a command's options.`

export const parse = (args: ReadonlyArray<string>, host: Host): Invocation => {
  let invocation: Invocation | undefined
  let isTrial = false
  const choose = (task: Task, errorFormat: ErrorFormat = "human"): void =>
    void (invocation = { task, errorFormat, isTrial })
  const printing = (text: string): Task => Effect.as(show(text), exitCodes.done)
  const loading = (name: string, use: (loaded: Loaded) => Task): Task => Effect.flatMap(load(name, host), use)

  const said = { out: "", err: "" }
  const program = new Command("linemill")
    .description("Streams lines through a typed format and a pure state machine.")
    .version(host.version)
    .addHelpText("after", epilogue)
    .exitOverride()
    .hook("preAction", (_, command) => {
      const { checkpoint, output, rejects } = command.opts<Flags>()
      isTrial = isPath(command.args[0] ?? "") && (output ?? rejects ?? checkpoint) === undefined
    })
    .configureOutput({
      writeOut: (text) => (said.out += text),
      writeErr: (text) => (said.err += text),
      outputError: (text, write) => write(errorLine(text.replace(/^error: /, "").trimEnd()))
    })
  const withPipeline = (name: string, description: string, own: ReadonlyArray<Option> = []): Command =>
    own
      .reduce((command, option) => command.addOption(option), program.command(name).description(description))
      .argument("<pipeline>", "a bundled name, or the path of a .ts or .js file")
  const withInputs = (name: string, description: string, own: ReadonlyArray<Option>): Command =>
    withPipeline(name, description, own).argument("[input...]", "files to read, in order; none, or -, is stdin")

  const { encoding, errorFormat, jobs, maxLineBytes, onError, output, progress, rejects, stats } = options
  const reading = [rejects, errorFormat, encoding, maxLineBytes, jobs, stats, progress]
  const running = (mode: "run" | "check") => (name: string, paths: Array<string>, flags: Flags) =>
    choose(
      loading(name, (loaded) =>
        Effect.flatMap(threadsFor(loaded, flags, host), (engine) => run(mode, loaded, paths, flags, engine))
      ),
      flags.errorFormat
    )

  const lasting = [options.checkpoint, options.checkpointEvery, options.follow, options.acceptGap]
  withInputs("run", "run a pipeline over its input", [output, onError, ...reading, ...lasting]).action(running("run"))
  withInputs("check", "report every bad line, and write no output", reading).action(running("check"))
  const looking = [options.atLine, options.savedState, onError, errorFormat, encoding, maxLineBytes]
  withInputs("state", "print the machine's state as JSON", looking).action(
    (name: string, paths: Array<string>, flags: Flags) =>
      choose(
        loading(name, ({ pipeline }) => state(pipeline, paths, flags)),
        flags.errorFormat
      )
  )
  withPipeline("spark", "run a keyed pipeline on Apache Spark", [onError, rejects, errorFormat, encoding, maxLineBytes])
    .usage("[options] <pipeline> <input...> -o <folder> [-- spark-submit options]")
    .argument("<input...>", "files to read, in order, which every executor can open")
    .requiredOption("-o, --output <folder>", "make this folder, with the output in part files", path)
    .action((name: string, operands: Array<string>, flags: Flags & { output: string }) => {
      const submitOptions = args.includes("--") ? args.slice(args.indexOf("--") + 1) : []
      const paths = operands.slice(0, Math.max(0, operands.length - submitOptions.length))
      choose(
        loading(name, (loaded) => spark({ name, loaded, paths, flags, submitOptions }, host)),
        flags.errorFormat
      )
    })
  program
    .command("list")
    .description("list the bundled pipelines")
    .action(() => choose(printing(list())))
  withPipeline("describe", "print a pipeline's grammar").action((name: string) =>
    choose(loading(name, ({ pipeline }) => printing(describe(pipeline))))
  )
  program
    .command("new")
    .description("write a small pipeline and its fixtures, to start from")
    .argument("<name>")
    .action((name: string) => choose(scaffold(name)))
  withPipeline("test", "run a folder of .in, .out and .err cases")
    .argument("<folder>")
    .option("--update", "rewrite .out and .err with the actual results")
    .action((name: string, folder: string, flags: { update?: boolean }) =>
      choose(loading(name, ({ pipeline }) => test(pipeline, folder, flags.update === true)))
    )

  try {
    program.parse(args, { from: "user" })
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error
    choose(error.exitCode === 0 ? printing(said.out) : Effect.as(tell(said.err), exitCodes.usage))
  }
  return invocation!
}
