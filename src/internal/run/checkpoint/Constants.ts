/**
 * The objects of a pipeline's modules that its states hold. A handler may compare with one by `===`, so it must come
 * back as itself, also in another thread or process. It is stored by value and with its number, and is swapped for the
 * reader's own if that is equal.
 */
import { isDeepStrictEqual } from "node:util"
import { isSet } from "../../collections/collection.ts"
import { Cursor, isSorted } from "./Cursor.ts"

/** An edit of the pipeline can change their numbers, so this many are also looked at. */
const MOST_SEARCHED = 256

export class Constants {
  /** The first lines of the input, by which another thread finds the same. */
  readonly sample: Uint8Array | undefined
  private readonly find: () => Iterable<object>
  private found: { readonly list: ReadonlyArray<object>; readonly numbers: ReadonlyMap<object, number> } | undefined

  /** `find` is called once a state is seen to hold an object. It gives the same order wherever it is called. */
  constructor(sample: Uint8Array | undefined, find: () => Iterable<object>) {
    this.sample = sample
    this.find = find
  }

  numberOf(object: object): number | undefined {
    return this.all.numbers.get(object)
  }

  /** The constant that `copy` was saved from, or else the copy. Its children have been through here already. */
  original(number: number, copy: object): object {
    const { list } = this.all
    if (number < list.length && isCopy(copy, list[number]!)) return list[number]!
    return list.slice(0, MOST_SEARCHED).find((own) => isCopy(copy, own)) ?? copy
  }

  private get all(): NonNullable<Constants["found"]> {
    if (this.found) return this.found
    const list = [...new Set(this.find())]
    return (this.found = { list, numbers: new Map(list.map((object, number) => [object, number])) })
  }
}

const cursorOver = (value: object): Cursor =>
  new Cursor(value, isSorted(value) || value instanceof Map || value instanceof Set ? undefined : Object.keys(value))

/** Whether both are of one kind, and have the very same children. */
const isCopy = (a: any, b: any): boolean => {
  const isAlike = isSorted(a)
    ? isSorted(b) && isSet(a) === isSet(b)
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
