/** The options that do not go together, each refused by name. */
import * as Effect from "effect/Effect"
import { isCompressed } from "../io/compression.ts"
import { isGlob } from "../io/expand.ts"
import { isStdin, statOrNothing } from "../io/paths.ts"
import { Refused } from "../diagnostic/Refused.ts"
import { isPath, type Origin } from "./sequence.ts"
import { SIZE_WANTED, toBytes } from "./spill/size.ts"
import type { AnyOptions } from "./types.ts"

/** The files of a job, as they were given. */
interface Files {
  readonly inputs: ReadonlyArray<Origin>
  readonly followed: ReadonlyArray<string>
  readonly rejects: ReadonlyArray<string>
  readonly isOrdered: boolean
}

/** `app.log.1` or `app.log-20260314`, beside `app.log`. */
const isGenerationOf = (path: string, newest: string): boolean =>
  path.startsWith(newest) && /^[.-]\d/.test(path.slice(newest.length))

const conflict = (options: AnyOptions, { followed, inputs, isOrdered, rejects }: Files): string | undefined => {
  const { acceptGap, checkpoint, checkpointEvery, follow, idle } = options
  const saves = checkpoint !== undefined
  if (rejects.length > 0 && !options.onBadLines) return "`rejects` needs `onBadLines`"
  if (checkpointEvery !== undefined && !saves) return "`checkpointEvery` needs `checkpoint`"
  if (checkpointEvery !== undefined && !(checkpointEvery >= 0)) return "`checkpointEvery` must be 0 or more"
  if (options.memory !== undefined && !toBytes(options.memory)) return `\`memory\` must be ${SIZE_WANTED}`
  if (acceptGap && !follow) return "`acceptGap` needs `follow`"
  if (idle !== undefined && !(follow && isOrdered)) return "`idle` needs `follow`, and a pipeline with an order"
  if (idle !== undefined && !(idle >= 0)) return "`idle` must be 0 or more"
  if (!saves && !follow) return undefined
  const flag = saves ? "`checkpoint`" : "`follow`"
  if (inputs.length === 0 || !inputs.every(isPath)) return `${flag} needs the paths of its input files`
  if (saves && (options.output ?? "-") === "-") return "`checkpoint` needs `output` and a file to write to"
  if (follow && followed.every((path) => isCompressed(path, options.compression)))
    return `\`follow\` cannot follow the compressed file ${inputs.at(-1)}`
  const glob = isOrdered ? undefined : followed.find(isGlob)
  if (glob) return `\`follow\` follows one file, and ${glob} is a glob: name that file last`
  for (const newest of followed) {
    const older = followed.find((path) => isGenerationOf(path, newest))
    if (older) return `\`follow\` would read the lines of ${newest} twice, if it is rotated to ${older}: leave that out`
  }
  return undefined
}

/** A regular file or a free name, and not a descriptor that someone else opened. */
const isFile = (path: string): boolean =>
  !isStdin(path) && !/^\/dev\/(fd\/|std(out|err)$)/.test(path) && statOrNothing(path)?.isFile() !== false

export const checkCombination = (options: AnyOptions, given: Files): Effect.Effect<void, Refused> =>
  Effect.gen(function* () {
    const message = conflict(options, given)
    if (message !== undefined) return yield* new Refused({ message })
    const { checkpoint, output } = options
    const { followed, rejects } = given
    // A folder stands for its regular files, unless it is to be followed.
    const inputs = given.inputs.filter(isPath).filter((path) => !statOrNothing(path)?.isDirectory())
    const [flag, files] =
      checkpoint === undefined
        ? ["`follow`", followed]
        : ["`checkpoint`", [inputs, followed, output ?? [], rejects, checkpoint].flat()]
    for (const path of files) {
      if (isFile(path)) continue
      return yield* new Refused({
        message: `${flag} needs regular files, and ${path === "-" ? "stdin" : path} is not one`
      })
    }
  })
