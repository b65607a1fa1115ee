/** The options that do not go together, each refused by name. */
import * as Effect from "effect/Effect"
import { isCompressed } from "../io/compression.ts"
import { isStdin, statOrNothing } from "../io/paths.ts"
import { Refused } from "../diagnostic/Refused.ts"
import type { AnyOptions } from "./types.ts"

const conflict = (options: AnyOptions, paths: ReadonlyArray<string>): string | undefined => {
  const { acceptGap, checkpoint, checkpointEvery, follow } = options
  const saves = checkpoint !== undefined
  if (options.rejects !== undefined && !options.onBadLines) return "--rejects needs --on-error skip"
  if (checkpointEvery !== undefined && !saves) return "--checkpoint-every needs --checkpoint"
  if (checkpointEvery !== undefined && !(checkpointEvery >= 0)) return "--checkpoint-every must be 0 or more"
  if (acceptGap && !(saves && follow)) return "--accept-gap needs --follow and --checkpoint"
  if (!saves && !follow) return undefined
  const flag = saves ? "--checkpoint" : "--follow"
  if (paths.length === 0) return `${flag} needs the paths of its input files`
  if (saves && (options.output ?? "-") === "-") return "--checkpoint needs -o and a file to write to"
  if (follow && isCompressed(paths.at(-1)!, options.compression))
    return `--follow cannot follow the compressed file ${paths.at(-1)}`
  return undefined
}

/** A regular file or a free name, and not a descriptor that someone else opened. */
const isFile = (path: string): boolean =>
  !isStdin(path) && !/^\/dev\/(fd\/|std(out|err)$)/.test(path) && statOrNothing(path)?.isFile() !== false

export const checkCombination = (options: AnyOptions, paths: ReadonlyArray<string>): Effect.Effect<void, Refused> =>
  Effect.gen(function* () {
    const message = conflict(options, paths)
    if (message !== undefined) return yield* new Refused({ message })
    const { checkpoint, follow, output, rejects } = options
    // A folder stands for its regular files, unless it is to be followed.
    const inputs = paths.filter(
      (path, at) => !statOrNothing(path)?.isDirectory() || (follow && at === paths.length - 1)
    )
    const [flag, files] =
      checkpoint === undefined
        ? ["--follow", follow ? paths.slice(-1) : []]
        : ["--checkpoint", [...inputs, output ?? [], rejects ?? [], checkpoint].flat()]
    for (const path of files) {
      if (isFile(path)) continue
      return yield* new Refused({
        message: `${flag} needs regular files, and ${path === "-" ? "stdin" : path} is not one`
      })
    }
  })
