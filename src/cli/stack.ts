/** Stacks that point into the user's source. Node applies no source map to a module that has no file, so we do. */
import * as modules from "node:module"
import * as Path from "node:path"

const MAP_MARK = "sourceMappingURL=data:application/json;base64,"

/** The source map of each piece of compiled code, by its name in stack frames. */
const encodedMaps = new Map<string, string>()
let shownFiles: ReadonlyArray<string> | undefined

/**
 * Keeps the source map of the user's compiled code, and names that code for stack frames. Code that has libraries
 * bundled in says which files are the user's.
 */
export const traceable = (code: string, ownFiles?: ReadonlyArray<string>): string => {
  shownFiles = ownFiles
  const map = code.slice(code.lastIndexOf(MAP_MARK) + MAP_MARK.length)
  const known = [...encodedMaps.values()].indexOf(map)
  const name = `compiled-pipeline${(known < 0 ? encodedMaps.size : known) || ""}.mjs`
  encodedMaps.set(name, map)
  return `${code}\n//# sourceURL=${name}\n`
}

/** The files of the user that Node runs as they are. */
export const uncompiled = new Set<string>()

const placeOf = (script: string, line: number, column: number): string | undefined => {
  if (uncompiled.has(script)) return `${script}:${line}:${column}`
  const encoded = encodedMaps.get(script)
  if (encoded === undefined) return undefined
  const payload = JSON.parse(Buffer.from(encoded, "base64").toString())
  const entry = new modules.SourceMap(payload).findEntry(line - 1, column - 1)
  if (!("originalSource" in entry) || entry.originalSource === undefined) return undefined
  const file = Path.resolve(payload.sourceRoot ?? "", decodeURIComponent(entry.originalSource))
  if (uncompiled.has(file) || (shownFiles && !shownFiles.includes(file))) return undefined
  return `${file}:${entry.originalLine + 1}:${entry.originalColumn + 1}`
}

/** The frames of an error's stack that lie in the user's files, each on a line of its own. */
export const userStack = (error: unknown): string => {
  if (!(error instanceof Error)) return ""
  const frames = (error.stack ?? "").matchAll(/^ {4}at (?:(.*?) \()?(.+):(\d+):(\d+)\)?$/gm)
  return Array.from(frames, ([, name, script, line, column]) => {
    const place = placeOf(script!, Number(line), Number(column))
    return place === undefined ? "" : `\n    at ${name === undefined ? place : `${name} (${place})`}`
  }).join("")
}

/** Whether the caller was itself called, however indirectly, from the user's code. */
export const isInUserCode = (): boolean => {
  const limit = Error.stackTraceLimit
  Error.stackTraceLimit = 200
  const here = new Error()
  Error.stackTraceLimit = limit
  return userStack(here) !== ""
}
