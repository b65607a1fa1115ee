/** Turns folders and globs into the files that they stand for. */
import * as fs from "node:fs"
import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import { attempt, ioError } from "./errors.ts"
import { fileId, isStdin, statOrNothing } from "./paths.ts"

export interface Found {
  readonly path: string
  readonly info: fs.BigIntStats
}

const GLOB = /[*?]|\[[^[]+\]|\{[^{,]*,[^{]*\}/

/** `part-2` comes before `part-10`, in every locale. */
const inNaturalOrder = (paths: Array<string>): Array<string> => {
  const { compare } = new Intl.Collator("en", { numeric: true })
  return paths.sort().sort(compare)
}

const isFolder = (path: string): boolean => statOrNothing(path)?.isDirectory() === true

const isHidden = (name: string): boolean => name.startsWith(".")

/** A name at a time, so that one that exists is itself, and a folder that cannot be listed is an error. */
const matches = async (pattern: string): Promise<Array<string>> => {
  const { default: picomatch } = await import("picomatch")
  function* walk(path: string, names: ReadonlyArray<string>): Generator<string> {
    const [name, ...rest] = names
    if (name === undefined) return yield path
    if (!isFolder(path)) return
    if (name === "**") {
      yield* walk(path, rest.length > 0 ? rest : ["*"])
      for (const entry of fs.readdirSync(path, { withFileTypes: true }))
        if (entry.isDirectory() && !isHidden(entry.name)) yield* walk(Path.join(path, entry.name), names)
    } else if (statOrNothing(Path.join(path, name))) yield* walk(Path.join(path, name), rest)
    else if (GLOB.test(name)) {
      // Round brackets are common in names, as in `export (1).csv`.
      const isMatch = picomatch(name.replaceAll(/[()|]/g, "\\$&"), { nonegate: true, posix: true })
      for (const own of fs.readdirSync(path)) if (isMatch(own)) yield* walk(Path.join(path, own), rest)
    }
  }
  const { root } = Path.parse(pattern)
  return [...new Set(walk(root || ".", Path.normalize(pattern).slice(root.length).split(Path.sep)))]
}

const filesAmong = (paths: Array<string>, except: ReadonlySet<string | undefined>): Array<Found> =>
  inNaturalOrder(paths)
    .map((path) => ({ path, info: fs.statSync(path, { bigint: true }) }))
    .filter(({ info }) => info.isFile() && !except.has(fileId(info)))

export const isGlob = (path: string): boolean => GLOB.test(path) && statOrNothing(path) === undefined

const find = (path: string, except: ReadonlySet<string | undefined>): Effect.Effect<Array<Found>, PlatformError> =>
  Effect.gen(function* () {
    if (isStdin(path)) return [{ path, info: yield* attempt("stat", path, () => fs.fstatSync(0, { bigint: true })) }]
    const isPattern = isGlob(path)
    const info = isPattern ? undefined : yield* attempt("stat", path, () => fs.statSync(path, { bigint: true }))
    if (info?.isDirectory() === false) return [{ path, info }]

    const list = async (): Promise<Array<Found>> => {
      if (isPattern) return filesAmong(await matches(path), except)
      const names = fs.readdirSync(path).filter((name) => !isHidden(name))
      return filesAmong(
        names.map((name) => Path.join(path, name)),
        except
      )
    }
    const found = yield* Effect.tryPromise({
      try: list,
      catch: (error) => ioError("stat", (error as NodeJS.ErrnoException).path ?? path, error)
    })
    if (found.length > 0) return found
    const why = isPattern
      ? "no file matches it"
      : `the folder has no files to read. Those of its subfolders are "${Path.join(path, "**")}"`
    return yield* ioError("open", path, why, "NotFound")
  })

/** Every input, or the first that is missing. Folders and globs leave out the files whose `fileId` is in `except`. */
export const findInputs = (
  paths: ReadonlyArray<string>,
  except: ReadonlySet<string | undefined> = new Set()
): Effect.Effect<Array<Found>, PlatformError> =>
  Effect.map(
    Effect.forEach(paths, (path) => find(path, except)),
    (found) => found.flat()
  )

export const expand = (paths: ReadonlyArray<string>): Effect.Effect<Array<string>, PlatformError> =>
  Effect.map(findInputs(paths), (found) => found.map(({ path }) => path))
