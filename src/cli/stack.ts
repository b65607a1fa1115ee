/** Stacks that point into the user's source. Node applies no source map to a module that has no file, so we do. */
import * as modules from "node:module"
import * as Path from "node:path"

const COMPILED = "compiled-pipeline.mjs"
const MAP_MARK = "sourceMappingURL=data:application/json;base64,"

let encodedMap: string | undefined
let shownFiles: ReadonlyArray<string> | undefined

/**
 * Keeps the source map of the user's compiled code, and names that code for stack frames. Code that has libraries
 * bundled in says which files are the user's.
 */
export const traceable = (code: string, ownFiles?: ReadonlyArray<string>): string => {
  shownFiles = ownFiles
  encodedMap = code.slice(code.lastIndexOf(MAP_MARK) + MAP_MARK.length)
  return `${code}\n//# sourceURL=${COMPILED}\n`
}

/** The frames of an error's stack that lie in the user's files, each on a line of its own. */
export const userStack = (error: unknown): string => {
  if (encodedMap === undefined || !(error instanceof Error)) return ""
  const payload = JSON.parse(Buffer.from(encodedMap, "base64").toString())
  const map = new modules.SourceMap(payload)
  const frames = (error.stack ?? "").matchAll(/^ {4}at (?:(.*) \()?compiled-pipeline\.mjs:(\d+):(\d+)\)?$/gm)
  return Array.from(frames, ([, name, line, column]) => {
    const entry = map.findEntry(Number(line) - 1, Number(column) - 1)
    if (!("originalSource" in entry) || entry.originalSource === undefined) return ""
    const file = Path.resolve(payload.sourceRoot ?? "", decodeURIComponent(entry.originalSource))
    if (shownFiles && !shownFiles.includes(file)) return ""
    const place = `${file}:${entry.originalLine + 1}:${entry.originalColumn + 1}`
    return `\n    at ${name === undefined ? place : `${name} (${place})`}`
  }).join("")
}
