import * as fs from "node:fs"
import type { PlatformError } from "@effect/platform/Error"
import { type File, FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import { FILES_AT_ONCE, isDirectory, isStdin, STDIN } from "../io/input.ts"
import { isStdout } from "../io/output.ts"
import { destination, statIfPresent } from "../io/paths.ts"
import { Refused } from "../diagnostic/Refused.ts"

/** A regular file, however it is named. Anything else can safely be used twice. */
interface Identity {
  readonly key: string
  readonly size: number
}

const ofDescriptor = (fd: number): Identity | undefined => {
  const info = fs.fstatSync(fd)
  return info.isFile() ? { key: `${info.dev}:${info.ino}`, size: info.size } : undefined
}

const ofInfo = ({ dev, ino, size, type }: File.Info, path: string): Identity | undefined =>
  type === "File" ? { key: Option.isSome(ino) ? `${dev}:${ino.value}` : path, size: Number(size) } : undefined

const ofInput = (path: string): Effect.Effect<Identity | undefined, PlatformError, FileSystem> =>
  Effect.gen(function* () {
    if (isStdin(path)) return ofDescriptor(0)
    const info = yield* (yield* FileSystem).stat(path)
    return info.type === "Directory" ? yield* isDirectory(path) : ofInfo(info, path)
  })

const ofOutput = (path: string): Effect.Effect<string | undefined, PlatformError, FileSystem> =>
  Effect.gen(function* () {
    if (isStdout(path)) return ofDescriptor(1)?.key
    const info = yield* statIfPresent(path)
    return info ? ofInfo(info, path)?.key : yield* Effect.orElseSucceed(destination(path), () => path)
  })

/**
 * Finds missing inputs before any work is done, and refuses to write over an input or to one file twice. Gives the
 * size of the inputs, if they all have one.
 */
export const preflight = (
  inputs: ReadonlyArray<string>,
  outputs: Readonly<Record<string, string | undefined>>
): Effect.Effect<number | undefined, PlatformError | Refused, FileSystem> =>
  Effect.gen(function* () {
    const found = yield* Effect.forEach(inputs, (path) => Effect.either(ofInput(path)), { concurrency: FILES_AT_ONCE })
    const identities = yield* Either.all(found)
    const uses = new Map(
      identities.map((own, index) => [own?.key, `the input ${isStdin(inputs[index]!) ? STDIN : inputs[index]}`])
    )
    for (const [role, path] of Object.entries(outputs)) {
      const key = path === undefined ? undefined : yield* ofOutput(path)
      if (key === undefined) continue
      const use = `the ${role} ${isStdout(path!) ? "<stdout>" : path}`
      if (uses.has(key)) return yield* new Refused({ message: `${use} is the same file as ${uses.get(key)}` })
      uses.set(key, use)
    }
    return identities.every((own) => own !== undefined) ? identities.reduce((sum, own) => sum + own.size, 0) : undefined
  })
