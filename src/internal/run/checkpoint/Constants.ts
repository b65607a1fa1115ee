/**
 * The objects of a pipeline's modules that its states hold. A handler may compare with one by `===`, so it must come
 * back as itself, also in another thread or process. Those of `initial` are stored with their numbers, and swapped for
 * the reader's own if that is equal. A run that saves knows no others, so a reader has only their values to go by.
 */
import { isDeepStrictEqual } from "node:util"
import { hasCustomOrder, isSet } from "../../collections/collection.ts"
import { Cursor, isSorted } from "./Cursor.ts"

/** How much of an object goes into its outline, and how many constants of one outline are compared with a copy. */
const [OUTLINED, MOST_ALIKE] = [8, 16]

type ByOutline = ReadonlyMap<string, ReadonlyArray<object>>

export class Constants {
  /** The first lines of the input, by which another thread finds the same `others`. */
  readonly sample: Uint8Array | undefined
  private readonly all: ReadonlyArray<object>
  private readonly others: ByOutline
  private readonly numbers: ReadonlyMap<object, number>
  private outlines: ByOutline | undefined = undefined

  constructor(initial: ReadonlyArray<object>, others: ReadonlyArray<object> = [], sample?: Uint8Array) {
    this.all = [...initial, ...others]
    this.others = byOutline(others)
    this.numbers = new Map(this.all.map((object, number) => [object, number]))
    this.sample = sample
  }

  numberOf(object: object): number | undefined {
    return this.numbers.get(object)
  }

  /** The constant that `copy` was saved from, or else the copy. Its children have been through here already. */
  original(number: number | undefined, copy: object): object {
    const { all, others } = this
    if (number === undefined && others.size === 0) return copy
    if (number !== undefined && number < all.length && isCopy(copy, all[number]!)) return all[number]!
    // An edit of the pipeline can change the numbers.
    const among = number === undefined ? others : (this.outlines ??= byOutline(all))
    return among.get(outlineOf(copy))?.find((own) => isCopy(copy, own)) ?? copy
  }
}

/** The same for an object and its copy. */
const outlineOf = (object: object): string => {
  if (ArrayBuffer.isView(object) || (Array.isArray(object) && object.length > OUTLINED)) return "long"
  const cursor = cursorOver(object)
  let outline = `${cursor.count}`
  while (cursor.taken < Math.min(cursor.count, OUTLINED)) {
    const child = cursor.next()
    if (typeof child === "string" || typeof child === "number") outline += `,${child}`
  }
  return outline
}

const byOutline = (objects: ReadonlyArray<object>): ByOutline => {
  const groups = new Map<string, Array<object>>()
  for (const object of objects) {
    const outline = outlineOf(object)
    const group = groups.get(outline) ?? groups.set(outline, []).get(outline)!
    if (group.length < MOST_ALIKE) group.push(object)
  }
  return groups
}

const cursorOver = (value: object): Cursor =>
  new Cursor(value, isSorted(value) || value instanceof Map || value instanceof Set ? undefined : Object.keys(value))

/** Whether both are of one kind, and have the very same children. */
const isCopy = (a: any, b: any): boolean => {
  const isAlike = isSorted(a)
    ? isSorted(b) && isSet(a) === isSet(b) && !hasCustomOrder(b)
    : Object.getPrototypeOf(a) === Object.getPrototypeOf(b) && (!Array.isArray(a) || a.length === b.length)
  if (!isAlike) return false
  if (a instanceof Date || ArrayBuffer.isView(a)) return isDeepStrictEqual(a, b)
  const [ours, theirs] = [cursorOver(a), cursorOver(b)]
  if (ours.count !== theirs.count) return false
  while (ours.taken < ours.count) {
    const areSame = ours.isAtSortedKey ? isDeepStrictEqual : Object.is
    if (!areSame(ours.next(), theirs.next())) return false
  }
  return true
}
