/** Runs a user's compiled code against the copy of linemill that is running. */
import { fileURLToPath } from "node:url"
import * as linemill from "../index.ts"
import type { Host } from "./host.ts"
import type { ModuleScope } from "./moduleScope.ts"
import { traceable } from "./stack.ts"

/** Where compiled code finds the running copy. */
export const RUNNING_COPY = "linemill/running"

/** Gives the default export. `compile` is for the TypeScript files that the code imports by a computed name. */
export const evaluate = async (
  code: string,
  host: Host,
  compile: (path: string) => Promise<string>
): Promise<unknown> => {
  let scopeOf: ((file: string) => ModuleScope) | undefined
  const run = async <Module>(own: string): Promise<Module> => {
    if (/linemill\$scopeOf\(/.test(own)) scopeOf ??= (await import("./moduleScope.ts")).scopes(load)
    Reflect.set(globalThis, Symbol.for(RUNNING_COPY), { linemill, scopeOf })
    return host.load(`data:text/javascript;base64,${Buffer.from(traceable(own)).toString("base64")}`)
  }
  const load = async (url: string, options?: ImportCallOptions): Promise<unknown> =>
    /^file:.*\.[cm]?ts$/.test(url) ? run(await compile(fileURLToPath(url))) : host.load(url, options)

  const { default: exported } = await run<{ default?: { default?: unknown } }>(code)
  // A CommonJS file's exports are themselves the default.
  return exported?.default ?? exported
}
