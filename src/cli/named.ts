/** `--input`, `--rejects` and `--param`, as a job's options. */
import * as Either from "effect/Either"
import { Job, type Pipeline } from "../index.ts"
import { NAME } from "../internal/execute/definition.ts"
import { inputsOf, namesOf } from "../internal/execute/plan.ts"
import type { Flags } from "./options.ts"

export interface Named {
  readonly input: Readonly<Record<string, ReadonlyArray<string>>>
  readonly rejects: Readonly<Record<string, string>> | undefined
  readonly params: Readonly<Record<string, string>>
}

type Pair = readonly [name: string, value: string]

const refuse = (message: string): Either.Either<never, Job.Refused> => Either.left(new Job.Refused({ message }))

const split = (text: string): Pair | undefined => {
  const at = text.indexOf("=")
  return at > 0 && NAME.test(text.slice(0, at)) ? [text.slice(0, at), text.slice(at + 1)] : undefined
}

const pairs = (
  flag: string,
  kind: "PATH" | "VALUE",
  texts: ReadonlyArray<string>
): Either.Either<Array<Pair>, Job.Refused> =>
  Either.all(
    texts.map((text) => {
      const pair = split(text)
      if (pair === undefined) return refuse(`${flag} takes NAME=${kind}, found "${text}"`)
      return kind === "PATH" && pair[1] === "" ? refuse(`${flag} ${text} has no path`) : Either.right(pair)
    })
  )

const once = (flag: string, given: ReadonlyArray<Pair>): Either.Either<Record<string, string>, Job.Refused> => {
  const twice = given.find(([name], index) => given.findIndex(([own]) => own === name) < index)
  return twice ? refuse(`${flag} gives ${twice[0]} twice`) : Either.right(Object.fromEntries(given))
}

export const paramsOf = (
  flag: string,
  texts: ReadonlyArray<string> = []
): Either.Either<Record<string, string>, Job.Refused> =>
  Either.flatMap(pairs(flag, "VALUE", texts), (given) => once(flag, given))

/** Where there is only one input, its files and its rejects need no name. */
export const named = (
  pipeline: Pipeline.Any,
  paths: ReadonlyArray<string>,
  flags: Flags
): Either.Either<Named, Job.Refused> =>
  Either.gen(function* () {
    const names = namesOf(pipeline)
    const only = inputsOf(pipeline).length === 1 ? names[0] : undefined
    const files = yield* pairs("--input", "PATH", flags.input ?? [])
    if (only === undefined && paths.length > 0) {
      const usage = names.map((name) => `--input ${name}=PATH`).join(" ")
      return yield* refuse(`${pipeline.name} has several inputs, so say which ${paths[0]} is, for each file: ${usage}`)
    }
    const isNamed = files.some(([name]) => name === only)
    if (isNamed && paths.length > 0)
      return yield* refuse(`give the files of ${only} either with --input or without, so that their order is clear`)
    if (only !== undefined && !isNamed) for (const path of paths.length > 0 ? paths : ["-"]) files.push([only, path])
    const input = new Map<string, Array<string>>()
    for (const [name, path] of files) {
      if (!input.has(name)) input.set(name, [])
      input.get(name)!.push(path)
    }

    // Where nothing has a name, an = is part of the path.
    const hasName = (text: string): boolean => split(text) !== undefined && (names.length > 1 || !pipeline.input)
    const rejects = (flags.rejects ?? []).map((text) =>
      only === undefined || hasName(text) ? text : `${only}=${text}`
    )
    return {
      input: Object.fromEntries(input),
      rejects:
        rejects.length === 0
          ? undefined
          : yield* once("--rejects", yield* pairs("--rejects", "PATH", names.length > 1 ? rejects : rejects.slice(-1))),
      params: yield* paramsOf("--param", flags.param)
    }
  })
