/** Turns the command's arguments into a task. */
import { Command, CommanderError } from "commander"
import * as Effect from "effect/Effect"
import { exitCodes, type Task } from "./exit.ts"
import type { Host } from "./host.ts"
import type { Flags } from "./options.ts"
import { addSubcommands } from "./subcommands.ts"
import { errorLine, show, tell } from "./terminal.ts"

interface Invocation {
  readonly task: Task
  readonly flags: Partial<Flags>
}

const epilogue = `
Exit codes: 0 done, 1 bad line, 2 wrong usage, 3 lines skipped, 4 I/O failed, 70 the pipeline threw.
"linemill <command> --help" lists a command's options.`

export const parse = (args: ReadonlyArray<string>, host: Host): Invocation => {
  let task: Task | undefined
  let flags: Partial<Flags> = {}
  const said = { out: "", err: "" }
  const program = new Command("linemill")
    .description("Streams lines through a typed format and a pure state machine.")
    .version(host.version)
    .addHelpText("after", epilogue)
    .exitOverride()
    .hook("preAction", (_, command) => void (flags = command.opts()))
    .configureOutput({
      writeOut: (text) => (said.out += text),
      writeErr: (text) => (said.err += text),
      outputError: (text, write) => write(errorLine(text.replace(/^error: /, "").trimEnd()))
    })
  addSubcommands(program, args, host, (chosen) => (task = chosen))

  try {
    program.parse(args, { from: "user" })
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error
    task = error.exitCode === 0 ? Effect.as(show(said.out), exitCodes.done) : Effect.as(tell(said.err), exitCodes.usage)
  }
  return { task: task!, flags }
}
