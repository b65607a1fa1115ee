import type { Growing as AnyGrowing } from "../../io/growing.ts"
import type { Digest } from "./Digest.ts"

export { growing } from "../../io/growing.ts"
export type Growing = AnyGrowing<Digest>
