/** Each subcommand: its arguments, its flags and its task. Help and completion derive from this. */
import { Argument, type Command, Option } from "commander"
import * as Effect from "effect/Effect"
import { describe, list } from "./describe.ts"
import { exitCodes, type Task } from "./exit.ts"
import { diffFlags, type ExplainFlags, shrinkFlags, traceFlags } from "./explain/flags.ts"
import type { Host } from "./host.ts"
import { threadsFor } from "./jobs.ts"
import { load, type Loaded } from "./load.ts"
import { type Flags, options, path } from "./options.ts"
import { run } from "./run.ts"
import { show } from "./terminal.ts"

/** Adds the subcommands to `program`. The one that `args` names gives its task to `choose`. */
export const addSubcommands = (
  program: Command,
  args: ReadonlyArray<string>,
  host: Host,
  choose: (task: Task) => void
): void => {
  const add = <Given extends Array<unknown>>(
    name: string,
    description: string,
    operands: ReadonlyArray<Argument>,
    flags: ReadonlyArray<Option>,
    task: (...operandsThenFlags: Given) => Task
  ): Command => {
    const command = program.command(name).description(description)
    for (const operand of operands) command.addArgument(operand)
    for (const flag of flags) command.addOption(flag)
    return command.action((...given: Given) => choose(task(...given)))
  }
  const printing = (text: string): Task => Effect.as(show(text), exitCodes.done)
  const loading = (name: string, use: (loaded: Loaded) => Task): Task => Effect.flatMap(load(name, host), use)
  /** Keeps a subcommand's code out of the start-up of the others. */
  const lazily = <Module>(module: () => Promise<Module>, use: (module: Module) => Task): Task =>
    Effect.flatMap(Effect.promise(module), use)

  const pipeline = new Argument("<pipeline>", "a bundled name, or the path of a .ts or .js file")
  const inputs = new Argument("[input...]", "files, folders or quoted globs, in order; none, or -, is stdin")

  const { errorFormat, jobs, onError, output, progress, rejects, stats } = options
  /** How input is read, for every subcommand that reads any. */
  const reading = [
    options.input,
    options.param,
    errorFormat,
    options.encoding,
    options.compression,
    options.maxLineBytes
  ]
  const memory = [options.memory, options.stateDir]
  const checking = [rejects, ...reading, ...memory, jobs, stats, progress]
  const resuming = [options.checkpoint, options.checkpointEvery, options.follow, options.idle, options.acceptGap]

  const running = (mode: "run" | "check") => (name: string, paths: Array<string>, flags: Flags) =>
    loading(name, (loaded) =>
      Effect.flatMap(threadsFor(loaded, flags, host), (engine) => run(mode, loaded, paths, flags, engine))
    )

  add(
    "run",
    "run a pipeline over its input",
    [pipeline, inputs],
    [output, options.outputCompression, onError, ...checking, ...resuming],
    running("run")
  )

  add("check", "report every bad line, and write no output", [pipeline, inputs], checking, running("check"))

  add(
    "state",
    "print the machine's state as JSON",
    [pipeline, inputs],
    [options.atLine, options.savedState, onError, ...reading, ...memory],
    (name: string, paths: Array<string>, flags: Flags) =>
      lazily(
        () => import("./state.ts"),
        ({ state }) => loading(name, (loaded) => state(loaded.pipeline, paths, flags))
      )
  )

  add(
    "trace",
    "show each step: its action, what it changed, and what it printed",
    [pipeline, inputs],
    [...traceFlags, onError, ...reading, ...memory],
    (name: string, paths: Array<string>, flags: ExplainFlags) =>
      lazily(
        () => import("./explain/trace.ts"),
        ({ trace }) => loading(name, (loaded) => trace(loaded.pipeline, paths, flags))
      )
  )

  add(
    "diff",
    "show the lines on which two versions of a pipeline differ",
    [new Argument("<old>", pipeline.description), new Argument("<new>", "the same"), inputs],
    [...diffFlags, ...reading, ...memory],
    (older: string, newer: string, paths: Array<string>, flags: ExplainFlags) =>
      lazily(
        () => import("./explain/diff.ts"),
        ({ diff }) => loading(older, (old) => loading(newer, (now) => diff(old.pipeline, now.pipeline, paths, flags)))
      )
  )

  add(
    "shrink",
    "print a small input that fails in the same way",
    [pipeline, inputs],
    [...shrinkFlags, ...reading, progress],
    (name: string, paths: Array<string>, flags: ExplainFlags) =>
      lazily(
        () => import("./explain/shrink.ts"),
        ({ shrink }) =>
          loading(name, (own) =>
            flags.against === undefined
              ? shrink(own.pipeline, undefined, paths, flags)
              : loading(flags.against, (other) => shrink(own.pipeline, other.pipeline, paths, flags))
          )
      )
  )

  add(
    "spark",
    "run a keyed pipeline on Apache Spark",
    [pipeline, new Argument("[input...]", "files, folders or quoted globs, in order, which every executor can open")],
    [
      onError,
      rejects,
      ...reading,
      ...memory,
      new Option("-o, --output <folder>", "make this folder, with the output in part files")
        .argParser(path)
        .makeOptionMandatory()
    ],
    (name: string, operands: Array<string>, flags: Flags & { output: string }) => {
      const submitOptions = args.includes("--") ? args.slice(args.indexOf("--") + 1) : []
      const paths = operands.slice(0, Math.max(0, operands.length - submitOptions.length))
      return lazily(
        () => import("./spark.ts"),
        ({ spark }) => loading(name, (loaded) => spark({ name, loaded, paths, flags, submitOptions }, host))
      )
    }
  ).usage("[options] <pipeline> [input...] -o <folder> [-- spark-submit options]")

  add("list", "list the bundled pipelines", [], [], () => Effect.flatMap(Effect.promise(list), printing))

  add("describe", "print a pipeline's grammar", [pipeline], [], (name: string) =>
    loading(name, (loaded) => printing(describe(loaded.pipeline)))
  )

  add(
    "new",
    "write a pipeline to start from: one that reads your file, or a small one with fixtures",
    [new Argument("<name>")],
    [
      new Option("--from <file>", "describe this export or log, and print its records").argParser(path),
      options.encoding,
      options.compression
    ],
    (name: string, { from, ...flags }: Flags & { from?: string }) =>
      from === undefined
        ? lazily(
            () => import("./scaffold.ts"),
            ({ scaffold }) => scaffold(name)
          )
        : lazily(
            () => import("./infer/command.ts"),
            ({ newFrom }) => newFrom(name, from, flags, host)
          )
  )

  add(
    "test",
    "run a folder of cases: .in, .options.json, .out and .err",
    [pipeline, new Argument("<folder>")],
    [new Option("--update", "rewrite .out and .err with the actual results")],
    (name: string, folder: string, flags: { update?: boolean }) =>
      lazily(
        () => import("./cases.ts"),
        ({ test }) => loading(name, (loaded) => test(loaded.pipeline, folder, flags.update === true))
      )
  )

  add(
    "completion",
    "print a script that completes this command in a shell",
    [new Argument("<shell>").choices(["bash", "zsh", "fish"])],
    [],
    (shell: "bash" | "zsh" | "fish") =>
      lazily(
        () => import("./completion.ts"),
        ({ completion }) => printing(completion(program, shell))
      )
  )
}
