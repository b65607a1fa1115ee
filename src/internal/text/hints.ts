/**
 * How a word that the reader has seen before leads straight to its state. The reader leaves the word's number under
 * its field's name, and a store tries the slot that last came with that number. It is only ever a guess, which the
 * store checks against the key itself: so nothing need be told when either side forgets.
 */
export interface Hint {
  number: number
  /** How many keys the store has. */
  keys: number
}

const hints = new Map<string, Hint>()

export const hintFor = (field: string): Hint => hints.get(field) ?? hints.set(field, { number: 0, keys: 0 }).get(field)!
