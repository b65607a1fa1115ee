/**
 * A row is a short sorted run of entries in one flat array: a leaf's contents, or a branch's separators. One array,
 * because each further object costs a cache miss to read and a visit from the collector to keep.
 *
 *     string keys   [skip, code, key, value, code, key, value, ...]
 *     other keys    [0,          key, value,       key, value, ...]
 *
 * Sets and separators leave out the values, so functions take the `stride`, the number of slots per entry.
 *
 * All strings in a row share their first `skip` characters, and `code` is `encode(key, skip)`. A search compares
 * codes, and so reads a stored string only to confirm a match or settle a tie.
 *
 * Every row descends from `emptyRow` by copying, which keeps them all in one V8 elements kind. A row is written to
 * only by the function that made it, before anything else can see it.
 */
import type { Layout } from "./layout.ts"
import { compareFrom, divergence, encode } from "./text.ts"

export type Row = Array<any>

/** The `null` makes it an array of arbitrary values rather than of integers. */
export const emptyRow: Row = [0, null].slice(0, 1)

export const countOf = (row: Row, stride: number): number => ((row.length - 1) / stride) | 0
export const keyAt = (layout: Layout, row: Row, stride: number, i: number): any => row[i * stride + layout.keyStride]
export const valueAt = (row: Row, stride: number, i: number): any => row[(i + 1) * stride]

/**
 * How many entries start with a number at or below `code`. Each round quarters the candidates with three independent
 * loads and no branch on their outcome, so cache misses overlap and there is nothing to mispredict.
 */
function countUpTo(row: Row, stride: number, code: number): number {
  let low = 0
  for (let n = countOf(row, stride) + 1; n > 1; n = (n + 3) >> 2) {
    const before = low - 1
    const quarters =
      +(row[(Math.imul(before + (n >> 2) + +(n < 4), stride) + 1) | 0] <= code) +
      +(row[(Math.imul(before + (n >> 1), stride) + 1) | 0] <= code) +
      +(row[(Math.imul(before + (Math.imul(n, 3) >> 2), stride) + 1) | 0] <= code)
    low = (low + (Math.imul(quarters, n) >> 2)) | 0
  }
  return low
}

/** Where a key belongs in a row: twice the number of smaller keys, plus one if the key is there. */
export type Place = number

export const isFound = (place: Place): boolean => (place & 1) === 1
export const countBelow = (place: Place): number => place >> 1
export const countThrough = (place: Place): number => (place + 1) >> 1

function bisect(layout: Layout, row: Row, stride: number, key: unknown, low: number, high: number): Place {
  while (low < high) {
    const middle = (low + high) >> 1
    const other = keyAt(layout, row, stride, middle)
    const sign = layout.text ? compareFrom(key as string, other, row[0]) : layout.compare(key, other)
    if (sign < 0) high = middle
    else if (sign > 0) low = middle + 1
    else if (sign === 0) return 2 * middle + 1
    else throw new TypeError(`An Order must return -1, 0 or 1, but this one returned ${String(sign)}`)
  }
  return 2 * low
}

function searchText(layout: Layout, row: Row, stride: number, key: string, agreed: number): Place {
  const skip: number = row[0]
  if (skip > agreed) {
    const same = divergence(key, row[2], agreed, skip)
    if (same < skip) return compareFrom(key, row[2], same) < 0 ? 0 : 2 * countOf(row, stride)
  }
  const code = encode(key, skip)
  const end = countUpTo(row, stride, code)
  let start = end
  while (start > 0 && row[(start - 1) * stride + 1] === code) start--
  if (start === end) return 2 * end
  if (end - start === 1 && row[start * stride + 2] === key) return 2 * start + 1
  const place = bisect(layout, row, stride, key, start, end)
  // Bisection reads from `skip` on, so its match proves nothing about an unchecked prefix.
  return agreed === unchecked && isFound(place) && row[countBelow(place) * stride + 2] !== key ? 0 : place
}

/** An `agreed` that spares the prefix check. A key in the row is still found; any other may get a wrong place. */
export const unchecked = 1 << 29

/** Finds the place of `key`. A string's first `agreed` characters are taken to be those of every key in the row. */
export function search(layout: Layout, row: Row, stride: number, key: unknown, agreed: number): Place {
  if (layout.text) return searchText(layout, row, stride, key as string, agreed)
  if (!layout.numeric) return bisect(layout, row, stride, key, 0, countOf(row, stride))
  const end = countUpTo(row, stride, key as number)
  return end === 0 ? 0 : 2 * end - +(row[(end - 1) * stride + 1] === key)
}

/** Gives a new row the longest skip that its keys allow. `stale` says that its codes cannot be kept in any case. */
export function recode(layout: Layout, row: Row, stride: number, stale: boolean): Row {
  if (!layout.text || row.length === 1) return row
  const first: string = row[2]
  const skip = divergence(first, row[row.length - stride + 1], 0, first.length)
  if (stale || skip !== row[0]) {
    row[0] = skip
    for (let slot = 1; slot < row.length; slot += stride) row[slot] = encode(row[slot + 1], skip)
  }
  return row
}

export function insertAt(layout: Layout, row: Row, stride: number, i: number, key: unknown, value?: unknown): Row {
  const slot = i * stride + 1
  if (!layout.text) return stride === 1 ? row.toSpliced(slot, 0, key) : row.toSpliced(slot, 0, key, value)
  const skip: number = row[0]
  const code = encode(key as string, skip)
  const next = stride === 2 ? row.toSpliced(slot, 0, code, key) : row.toSpliced(slot, 0, code, key, value)
  // Between two keys, a key shares whatever they share. At either end it may not.
  const atEnd = i === 0 || slot === row.length
  return atEnd ? recode(layout, next, stride, false) : next
}

export function replaceAt(row: Row, stride: number, i: number, value: unknown): Row {
  const next = row.slice()
  next[(i + 1) * stride] = value
  return next
}

export const removeAt = (row: Row, stride: number, i: number): Row =>
  row.length === stride + 1 ? emptyRow : row.toSpliced(i * stride + 1, stride)

export const take = (layout: Layout, row: Row, stride: number, count: number): Row =>
  recode(layout, row.slice(0, count * stride + 1), stride, false)

export const drop = (layout: Layout, row: Row, stride: number, count: number): Row =>
  recode(layout, row.toSpliced(1, count * stride), stride, false)

export const concat = (layout: Layout, left: Row, right: Row, stride: number): Row =>
  recode(layout, left.concat(right.slice(1)), stride, true)

/** Adds an entry to the end of a row under construction, which `seal` then finishes. */
export function append(layout: Layout, draft: Row, stride: number, key: unknown, value?: unknown): void {
  if (layout.text) draft.push(0)
  draft.push(key)
  if (stride > layout.keyStride) draft.push(value)
}

/** The copy sheds the spare capacity that pushing leaves behind. */
export const seal = (layout: Layout, draft: Row, stride: number): Row => recode(layout, draft.slice(), stride, true)
