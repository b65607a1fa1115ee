import * as fs from "node:fs"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import { Refused } from "../diagnostic/Refused.ts"
import { type Compression, compressionOf, whyUnavailable } from "../io/compression.ts"
import { findInputs } from "../io/expand.ts"
import { STDIN } from "../io/input.ts"
import { checkOutputName, isStdout } from "../io/output.ts"
import { destination, fileId, isStdin, statOrNothing } from "../io/paths.ts"

/** The files of a job, other than its inputs. */
export interface JobFiles {
  /** Inputs that need not exist yet, and so are not among the others. */
  readonly followed?: ReadonlyArray<string> | undefined
  readonly output?: string | undefined
  readonly rejects?: ReadonlyArray<string> | undefined
  readonly checkpoint?: string | undefined
  readonly sources?: ReadonlyArray<string> | undefined
  readonly compression?: Compression | undefined
  readonly outputCompression?: Compression | undefined
}

export interface Inputs {
  /** For each list of paths that was given, the files that it stands for. */
  readonly paths: Array<Array<string>>
  /** Their size, if they all have one. */
  readonly totalBytes: number | undefined
}

/** The same for every name of a regular file, or of one that is yet to be made. Anything else can be used twice. */
const keyOf = (path: string): Effect.Effect<string | undefined> =>
  Effect.suspend(() => {
    const info = isStdout(path) ? fs.fstatSync(1, { bigint: true }) : statOrNothing(path)
    if (info === undefined) return Effect.orElseSucceed(destination(path), () => path)
    return Effect.succeed(info.isFile() ? fileId(info) : undefined)
  })

/**
 * Finds the inputs before any file is touched. Refuses what cannot be read or written, and to write over an input or to
 * one file twice.
 */
export const findFiles = (
  lists: ReadonlyArray<ReadonlyArray<string>>,
  job: JobFiles
): Effect.Effect<Inputs, PlatformError | Refused> =>
  Effect.gen(function* () {
    const { checkpoint, followed = [], output, rejects = [], sources = [] } = job
    if (output !== undefined) yield* checkOutputName(output, { compression: job.outputCompression })
    for (const path of rejects) yield* checkOutputName(path, { role: "rejects file" })

    const written = new Map<string | undefined, string>()
    const clash = (one: string, other: string): Refused =>
      new Refused({ message: `${one} is the same file as ${other}` })
    const roles = { "followed input": followed, output: [output], "rejects file": rejects, checkpoint: [checkpoint] }
    for (const [role, path] of Object.entries(roles).flatMap(([own, paths]) => paths.map((path) => [own, path]))) {
      const key = path === undefined ? undefined : yield* keyOf(path)
      if (key === undefined) continue
      const use = `the ${role} ${isStdout(path!) ? "<stdout>" : path}`
      if (written.has(key)) return yield* clash(use, written.get(key)!)
      written.set(key, use)
    }

    const own = new Set([...written.keys(), fileId(fs.fstatSync(2, { bigint: true }))])
    for (const source of sources) {
      const key = yield* keyOf(source)
      if (written.has(key)) return yield* clash(written.get(key)!, `the input ${source}`)
      own.add(key)
    }

    const found = yield* Effect.forEach(lists, (paths) => findInputs(paths, own))
    let totalBytes: number | undefined = 0
    for (const { info, path } of found.flat()) {
      const name = isStdin(path) ? STDIN : path
      const writer = written.get(fileId(info))
      if (writer !== undefined) return yield* clash(writer, `the input ${name}`)
      const why = whyUnavailable(compressionOf(path, job.compression))
      if (why !== undefined) return yield* new Refused({ message: `cannot read ${name}: ${why}` })
      totalBytes = totalBytes !== undefined && info.isFile() ? totalBytes + Number(info.size) : undefined
    }
    return { paths: found.map((files) => files.map(({ path }) => path)), totalBytes }
  })
