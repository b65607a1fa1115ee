import { InvalidArgumentError, Option } from "commander"
import { encodingName } from "../internal/text/codec.ts"
import { LARGEST_MAX_LINE_BYTES } from "../internal/read/TextSource.ts"
import { type Compression, COMPRESSIONS } from "../internal/io/compression.ts"
import { SIZE_WANTED, toBytes } from "../internal/run/spill/size.ts"
import type { ErrorFormat } from "./terminal.ts"

export interface Flags {
  readonly output?: string
  readonly onError?: "stop" | "skip"
  readonly input?: ReadonlyArray<string>
  readonly param?: ReadonlyArray<string>
  readonly rejects?: ReadonlyArray<string>
  readonly errorFormat: ErrorFormat
  readonly encoding?: string
  readonly compression?: Compression
  readonly outputCompression?: Compression
  readonly maxLineBytes?: number
  readonly memory?: number
  readonly stateDir?: string
  readonly stats?: boolean
  readonly progress?: boolean
  readonly jobs?: number
  readonly checkpoint?: string
  readonly checkpointEvery?: number
  readonly follow?: boolean
  readonly idle?: number
  readonly acceptGap?: boolean
  readonly atLine?: number
}

export const integer =
  (min: number, max: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text)
    throw new InvalidArgumentError(`It must be an integer from ${min} to ${max}.`)
  }

const seconds = (text: string): number => {
  if (/^(\d+|\d*\.\d+)$/.test(text)) return Number(text)
  throw new InvalidArgumentError("It must be a number of seconds, such as 30 or 0.5.")
}

const size = (text: string): number => {
  // A bare 512 is more likely meant as megabytes than as bytes.
  const bytes = /\d$/.test(text) ? undefined : toBytes(text)
  if (bytes === undefined) throw new InvalidArgumentError(`It must be ${SIZE_WANTED}.`)
  return bytes
}

const encoding = (label: string): string => {
  try {
    return encodingName(label)
  } catch {
    throw new InvalidArgumentError("It must be a WHATWG label, such as utf-8, windows-1252, utf-16le or shift_jis.")
  }
}

/** An unset shell variable leaves an empty path, or the next flag in its place. */
export const path = (text: string): string => {
  if (text === "") throw new InvalidArgumentError("It must not be empty.")
  if (/^-./.test(text)) throw new InvalidArgumentError(`It looks like a flag. For a file of that name, write ./${text}`)
  return text
}

export const each =
  (parse: (text: string) => string) =>
  (text: string, earlier: ReadonlyArray<string> = []): Array<string> => [...earlier, parse(text)]

/**
 * The flags of a job. Where the library's messages say `maxLineBytes`, the command's say --max-line-bytes, so name a flag
 * as the library names its option. A flag that only one subcommand has belongs beside that, in subcommands.ts.
 */
export const options = {
  output: new Option(
    "-o, --output <file>",
    "write here, atomically, instead of to stdout; .gz and .zst compress"
  ).argParser(path),
  onError: new Option("--on-error <policy>", "stop at the first bad line, or skip each")
    .choices(["stop", "skip"])
    .default("stop"),
  input: new Option("--input <name=path>", "a file of a named input or a table; repeatable").argParser(each(path)),
  param: new Option("--param <name=value>", "set a parameter; repeatable").argParser(each(String)),
  rejects: new Option(
    "--rejects <file>",
    "write the bad lines here, byte for byte; name=file for a named input"
  ).argParser(each(path)),
  errorFormat: new Option("--error-format <format>", "how to report on stderr")
    .choices(["human", "json"])
    .default("human"),
  encoding: new Option("--encoding <label>", "the input's encoding (default: the format's, or utf-8)").argParser(
    encoding
  ),
  compression: new Option("--compression <kind>", "the inputs' compression (default: by extension)").choices(
    COMPRESSIONS
  ),
  outputCompression: new Option(
    "--output-compression <kind>",
    "the output's compression (default: by extension)"
  ).choices(COMPRESSIONS),
  maxLineBytes: new Option("--max-line-bytes <n>", "refuse longer lines (default: 64 MiB)").argParser(
    integer(1, LARGEST_MAX_LINE_BYTES)
  ),
  memory: new Option(
    "--memory <size>",
    "move keyed states to disk past this size, such as 512M (default: most of the heap)"
  ).argParser(size),
  stateDir: new Option("--state-dir <folder>", "where to move them (default: the temporary folder)").argParser(path),
  jobs: new Option("--jobs <n>", "share a keyed or combining pipeline among this many threads").argParser(
    integer(1, 256)
  ),
  checkpoint: new Option("--checkpoint <file>", "save progress here, and carry on from it").argParser(path),
  checkpointEvery: new Option("--checkpoint-every <seconds>", "how often to save (default: 10)").argParser(seconds),
  follow: new Option("--follow", "keep reading the last input, or all that are merged, as it grows and is rotated"),
  idle: new Option("--idle <seconds>", "stop waiting for a followed file that is quiet this long").argParser(seconds),
  acceptGap: new Option("--accept-gap", "carry on where lines of a followed file may have been missed"),
  atLine: new Option("--at-line <n>", "stop after this line of the last input").argParser(
    integer(0, Number.MAX_SAFE_INTEGER)
  ),
  savedState: new Option("--checkpoint <file>", "print the state saved here, and read no input")
    .argParser(path)
    .conflicts("atLine"),
  stats: new Option("--stats", "print counts, time and peak memory at the end"),
  progress: new Option("--no-progress", "show no progress bar")
}
