import type { Order } from "effect/Order"
import { adopt, checkNatural, compareNatural } from "./natural.ts"

/** How one kind of key is searched, and how many slots an entry takes in a row. */
export interface Layout {
  /** Keys are numbers, and serve as their own codes. */
  readonly numeric: boolean
  /** Keys are strings, each stored after its code. */
  readonly text: boolean
  readonly compare: (a: any, b: any) => number
  /** Whether `compare` is the caller's. */
  readonly custom: boolean
  readonly isSet: boolean
  /** Slots per separator in a branch. */
  readonly keyStride: number
  /** Slots per entry in a leaf. The value, if there is one, comes last. */
  readonly stride: number
}

const make = (kind: "numeric" | "text" | "compared", isSet: boolean, order?: Order<never>): Layout => {
  const keyStride = kind === "text" ? 2 : 1
  return {
    numeric: kind === "numeric",
    text: kind === "text",
    compare: (order ?? compareNatural) as Layout["compare"],
    custom: order !== undefined,
    isSet,
    keyStride,
    stride: isSet ? keyStride : keyStride + 1
  }
}

const family = (isSet: boolean): Record<"numeric" | "text" | "compared", Layout> => ({
  numeric: make("numeric", isSet),
  text: make("text", isSet),
  compared: make("compared", isSet)
})
const maps = family(false)
const sets = family(true)

/** The layout of a collection that has no keys yet. */
export const initialLayout = (isSet: boolean, order: Order<never> | undefined): Layout => {
  if (order === undefined) return (isSet ? sets : maps).compared
  if (typeof order !== "function") throw new TypeError("The order of a sorted collection must be an Order, a function")
  return make("compared", isSet, order)
}

/** The layout that `key` calls for: `layout` itself, unless the key is of another kind. Throws on an unfit key. */
export function layoutFor(layout: Layout, key: unknown): Layout {
  if (layout.text ? typeof key === "string" : layout.numeric && typeof key === "number" && key === key) return layout
  if (layout.custom && key === key) return layout
  checkNatural(key)
  const { numeric, text, compared } = layout.isSet ? sets : maps
  return typeof key === "number" ? numeric : typeof key === "string" ? text : compared
}

/** The form in which a new key is kept. */
export const stored = (layout: Layout, key: unknown): unknown => (layout.custom ? key : adopt(key))
