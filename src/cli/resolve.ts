/** Where a user's imports lead: where they would under Node, except that there is one copy of linemill and of Effect 3. */
import * as fs from "node:fs"
import * as modules from "node:module"
import * as Path from "node:path"
import { fileURLToPath } from "node:url"
import type { Host } from "./host.ts"
import { resolveImport } from "./moduleScope.ts"

export interface Resolved {
  readonly path: string
  /** It comes from linemill's own folder. */
  readonly isOurs: boolean
}

const attempt = <A>(action: () => A): A | undefined => {
  try {
    return action()
  } catch {
    return undefined
  }
}

/** The package.json of the installed package that holds `path`, as text. */
const manifestOf = (path: string | undefined): string | undefined => {
  const folder = /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(path ?? "")?.[0]
  return folder && attempt(() => fs.readFileSync(Path.join(folder, "package.json"), "utf8"))
}

/** Nothing, if Node would find nothing. */
export const resolve = (specifier: string, importer: string, isRequired: boolean, host: Host): Resolved | undefined => {
  const imported = (from: string): string | undefined => attempt(() => fileURLToPath(resolveImport(specifier, from)))
  const theirs = isRequired ? attempt(() => modules.createRequire(importer).resolve(specifier)) : imported(importer)
  const isOurs =
    /^linemill(\/|$)/.test(specifier) ||
    (/^effect(\/|$)/.test(specifier) && !/"version":\s*"(?!3\.)/.test(manifestOf(theirs) ?? "")) ||
    (/^@effect\/platform(-node)?(\/|$)/.test(specifier) && theirs === undefined)
  const path = isOurs ? imported(Path.join(host.root, "package.json")) : theirs
  return path === undefined ? undefined : { path, isOurs }
}

export const isInstalled = (path: string): boolean => path.split(Path.sep).includes("node_modules")

/** Whether a package may import linemill or effect, itself or through another. */
export const mayImportOurs = (path: string): boolean =>
  /"(linemill|effect)"|"dependencies":\s*\{\s*"/.test(manifestOf(path) ?? '"linemill"')
