import type { Order } from "effect/Order"
import { adopt, checkNatural, compareNatural } from "./natural.ts"

/** How one kind of key is searched, and how many slots an entry takes in a row. Exactly one kind is set. */
export interface Layout {
  /** Keys are numbers, and serve as their own codes. */
  readonly numeric: boolean
  /** Keys are strings, coded by a few of their characters. */
  readonly text: boolean
  /** Keys are tuples or bigints, coded by `leadOf`. */
  readonly compound: boolean
  /** Keys have no codes, and `compare` is the caller's Order. */
  readonly custom: boolean
  readonly compare: (a: any, b: any) => number
  readonly isSet: boolean
  /** Slots per separator in a branch: 2 with a separate code, or else 1. */
  readonly keyStride: number
  /** Slots per entry in a leaf. The value, if there is one, comes last. */
  readonly stride: number
}

type NaturalKind = "numeric" | "text" | "compound"

const make = (kind: NaturalKind | "custom", isSet: boolean, compare: Layout["compare"] = compareNatural): Layout => {
  const keyStride = kind === "text" || kind === "compound" ? 2 : 1
  return {
    numeric: kind === "numeric",
    text: kind === "text",
    compound: kind === "compound",
    custom: kind === "custom",
    compare,
    isSet,
    keyStride,
    stride: isSet ? keyStride : keyStride + 1
  }
}

const family = (isSet: boolean): Record<NaturalKind, Layout> => ({
  numeric: make("numeric", isSet),
  text: make("text", isSet),
  compound: make("compound", isSet)
})
const maps = family(false)
const sets = family(true)

/** The layout of a collection that has no keys yet. A natural one is provisional, until the first key arrives. */
export function initialLayout(isSet: boolean, order: Order<never> | undefined): Layout {
  if (order === undefined) return (isSet ? sets : maps).numeric
  if (typeof order !== "function") throw new TypeError("The order of a sorted collection must be an Order, a function")
  return make("custom", isSet, order as Layout["compare"])
}

/** Whether `key` suits `layout` with no need for a closer look. */
export const fits = (layout: Layout, key: unknown): boolean =>
  layout.text ? typeof key === "string" : typeof key === "number" ? key === key && !layout.compound : layout.custom

/** The layout that `key` calls for: `layout` itself, unless the key is of another kind. Throws on an unfit key. */
export function layoutFor(layout: Layout, key: unknown): Layout {
  if (fits(layout, key)) return layout
  checkNatural(key)
  const { numeric, text, compound } = layout.isSet ? sets : maps
  return typeof key === "number" ? numeric : typeof key === "string" ? text : compound
}

/** The form in which a new key is kept. */
export const stored = (layout: Layout, key: unknown): unknown => (layout.custom ? key : adopt(key))
