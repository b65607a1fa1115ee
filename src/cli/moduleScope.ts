/** A user's files are bundled into one, so each is handed what Node would have given it as a module of its own. */
import * as modules from "node:module"
import * as Path from "node:path"
import { pathToFileURL } from "node:url"
import { moduleResolve } from "import-meta-resolve"
import { uncompiled } from "./stack.ts"

const flags = [process.env["NODE_OPTIONS"], ...process.execArgv].join(" ")

/** The conditions that this Node matches in a package's `exports`, besides `import` or `require`. */
export const conditions = [
  "node",
  "node-addons",
  ...("require_module" in process.features && process.features.require_module ? ["module-sync"] : []),
  ...Array.from(flags.matchAll(/(?:^|\s)(?:--conditions[= ]|-C )(\S+)/g), ([, name]) => name!)
]

/** The URL that Node would import, from `file`. It throws if there is nothing there. */
export const resolveImport = (specifier: string, file: string): string =>
  modules.isBuiltin(specifier)
    ? specifier.replace(/^(node:)?/, "node:")
    : moduleResolve(specifier, pathToFileURL(file), new Set(["import", ...conditions])).href

/** Node's own loader of CommonJS, beyond what its types declare. */
interface Loader {
  load?: (file: string) => void
  require: (specifier: string) => unknown
  exports: unknown
}

export interface ModuleScope {
  readonly meta: object
  readonly file: string
  readonly folder: string
  readonly require: NodeJS.Require
  readonly import: (specifier: unknown, options?: ImportCallOptions) => Promise<unknown>
  /** Has Node run the file as CommonJS, on behalf of `bundled`. What it requires by a literal name is in `known`. */
  readonly run: (bundled: object, known: Readonly<Record<string, () => unknown>>) => void
}

export const scopes =
  (load: (url: string, options?: ImportCallOptions) => Promise<unknown>) =>
  (file: string): ModuleScope => {
    const folder = Path.dirname(file)
    const resolve = (specifier: unknown): string => {
      try {
        return resolveImport(String(specifier), file)
      } catch (error) {
        // A path resolves whether or not a file is there.
        if (error instanceof Error && "url" in error && typeof error.url === "string") return error.url
        throw error
      }
    }
    return {
      meta: { dirname: folder, filename: file, main: false, resolve, url: pathToFileURL(file).href },
      file,
      folder,
      require: modules.createRequire(file),
      import: async (specifier, options) => load(resolve(specifier), options),
      run: (bundled, known) => {
        const module: Loader = new modules.Module(file)
        const byNode = module.require.bind(module)
        module.require = (specifier) => (Object.hasOwn(known, specifier) ? known[specifier]!() : byNode(specifier))
        Object.defineProperty(bundled, "exports", { get: () => module.exports })
        uncompiled.add(file)
        module.load?.(file)
      }
    }
  }
