/** Bundled into a Spark task, as the `SCOPE_OF` of bundle.ts. */
import { scopes } from "./moduleScope.ts"

export const linemill$scopeOf = scopes((url, options) => import(url, options))
