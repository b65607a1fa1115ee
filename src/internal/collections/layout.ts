import type { Order } from "effect/Order"
import { adopt, checkNatural, compareNatural, IRREGULAR, shapeOf } from "./natural.ts"

/** How one kind of key is searched, and how many slots an entry takes in a row. Exactly one kind is set. */
export interface Layout {
  /** Keys are numbers, and serve as their own codes. */
  readonly numeric: boolean
  /** Keys are strings, coded by a few of their characters. */
  readonly text: boolean
  /** Keys are tuples, bigints or booleans, coded by `leadOf`. */
  readonly compound: boolean
  /** Keys have no codes, and `compare` is the caller's Order. */
  readonly custom: boolean
  /** The `shapeOf` every compound key, or `IRREGULAR`. */
  readonly shape: number
  /** Whether keys can be hashed, and no comparison of two can throw. */
  readonly uniform: boolean
  readonly compare: (a: any, b: any) => number
  readonly isSet: boolean
  /** Slots per separator in a branch: 2 with a separate code, or else 1. */
  readonly keyStride: number
  /** Slots per entry in a leaf. The value, if there is one, comes last. */
  readonly stride: number
}

type Kind = "numeric" | "text" | "compound" | "custom"

const make = (kind: Kind, isSet: boolean, shape = IRREGULAR, compare: Layout["compare"] = compareNatural): Layout => {
  const keyStride = kind === "text" || kind === "compound" ? 2 : 1
  return {
    numeric: kind === "numeric",
    text: kind === "text",
    compound: kind === "compound",
    custom: kind === "custom",
    shape,
    uniform: kind === "numeric" || kind === "text" || shape !== IRREGULAR,
    compare,
    isSet,
    keyStride,
    stride: isSet ? keyStride : keyStride + 1
  }
}

const family = (isSet: boolean) => ({
  numeric: make("numeric", isSet),
  text: make("text", isSet),
  shapes: new Map<number, Layout>()
})
const maps = family(false)
const sets = family(true)

function compoundLayout(isSet: boolean, shape: number): Layout {
  const { shapes } = isSet ? sets : maps
  return shapes.get(shape) ?? shapes.set(shape, make("compound", isSet, shape)).get(shape)!
}

/** The layout of a collection that has no keys yet. A natural one is provisional, until the first key arrives. */
export function initialLayout(isSet: boolean, order: Order<never> | undefined): Layout {
  if (order === undefined) return (isSet ? sets : maps).numeric
  if (typeof order !== "function") throw new TypeError("The order of a sorted collection must be an Order, a function")
  return make("custom", isSet, IRREGULAR, order as Layout["compare"])
}

/** Whether `key` suits `layout` with no need for a closer look. */
export const fits = (layout: Layout, key: unknown): boolean =>
  layout.text
    ? typeof key === "string"
    : layout.numeric
      ? typeof key === "number" && key === key
      : fitsOther(layout, key)

const fitsOther = (layout: Layout, key: unknown): boolean =>
  layout.custom ? key === key : layout.uniform && shapeOf(key) === layout.shape

/** The layout for `key` alone, in a collection that was laid out as `layout`. Throws on an unfit key. */
export function layoutFor(layout: Layout, key: unknown): Layout {
  if (fits(layout, key)) return layout
  checkNatural(key)
  const { numeric, text } = layout.isSet ? sets : maps
  return typeof key === "number" ? numeric : typeof key === "string" ? text : compoundLayout(layout.isSet, shapeOf(key))
}

/** The layout for a `key` that does not fit, together with keys up to `last`. Throws if they cannot be compared. */
export function widened(layout: Layout, key: unknown, last: unknown): Layout {
  checkNatural(key)
  // Codes do not tell kinds apart, so the key must meet a stored one. Not the first: `[]` goes with any tuple.
  compareNatural(key, last)
  return layout.uniform ? compoundLayout(layout.isSet, IRREGULAR) : layout
}

/** The form in which a new key is kept. */
export const stored = (layout: Layout, key: unknown): unknown => (layout.custom ? key : adopt(key))
