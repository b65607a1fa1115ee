/** The flags of trace, diff and shrink. */
import { InvalidArgumentError, Option } from "commander"
import { messageOf } from "../../internal/diagnostic/errors.ts"
import { each, type Flags, integer, path } from "../options.ts"

export interface ExplainFlags extends Flags {
  readonly json?: boolean
  readonly key?: string
  readonly lines?: { readonly from: number | undefined; readonly to: number | undefined }
  readonly outputMatches?: RegExp
  readonly oldParam?: ReadonlyArray<string>
  readonly newParam?: ReadonlyArray<string>
  readonly limit?: number
  readonly against?: string
  readonly againstParam?: ReadonlyArray<string>
  readonly fixture?: string
}

const lines = (text: string): ExplainFlags["lines"] => {
  const [, first, dash, last] = /^(\d*)(-?)(\d*)$/.exec(text) ?? []
  const [from, to] = [first, dash ? last : first].map((own) => (own ? Number(own) : undefined))
  if ((from ?? to) !== undefined && (from ?? 1) >= 1 && (from ?? 1) <= (to ?? Infinity)) return { from, to }
  throw new InvalidArgumentError("It must be a line or a range of them, counted from 1: 7, 10-20, 10- or -20.")
}

const pattern = (text: string): RegExp => {
  try {
    return new RegExp(text)
  } catch (error) {
    throw new InvalidArgumentError(`${messageOf(error)}.`)
  }
}

const params = (flag: string, side: string): Option =>
  new Option(`${flag} <name=value>`, `set a parameter of ${side} alone; repeatable`).argParser(each(String))

export const traceFlags = [
  new Option("--key <key>", "only the steps of this key; a tuple's parts are joined by commas"),
  new Option("--lines <a-b>", "only the steps of these lines").argParser(lines),
  new Option("--output-matches <regex>", "only the steps that print a match, and their keys' earlier steps").argParser(
    pattern
  ),
  new Option("--json", "print one object for each step")
]

export const diffFlags = [
  params("--old-param", "the old pipeline"),
  params("--new-param", "the new pipeline"),
  new Option("--limit <n>", "show this many differences (default: 10, or all with --json)").argParser(
    integer(0, Number.MAX_SAFE_INTEGER)
  ),
  new Option("--json", "print one object for each difference"),
  new Option(
    "--on-error <policy>",
    "stop at the first bad line, or skip each (default: compare them, and go on)"
  ).choices(["stop", "skip"])
]

export const shrinkFlags = [
  new Option("--against <pipeline>", "keep a difference from this pipeline, in place of a failure"),
  params("--against-param", "that pipeline"),
  new Option("--fixture <folder/name>", "also save the result as a case for linemill test").argParser(path),
  new Option(
    "--on-error <policy>",
    "with skip, look past bad lines for a throw or a rejection (default: stop)"
  ).choices(["stop", "skip"])
]
