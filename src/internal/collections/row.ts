/**
 * A row is a short sorted run of entries in one flat array: a leaf's contents, or a branch's separators. One array,
 * because each further object costs a cache miss to read and a visit from the collector to keep.
 *
 *     strings, tuples, bigints     [skip, code, key, value, code, key, value, ...]
 *     numbers, keys with an Order  [0,          key, value,       key, value, ...]
 *
 * Sets and separators leave out the values, so functions take the `stride`, the number of slots per entry. An
 * entry is addressed by its offset `at`, which is its index times the stride; that keeps division out of a search.
 *
 * A code is a number that never sorts against its key. A search compares codes, and so reads a stored key only to
 * confirm a match or settle a tie. All strings in a row share their first `skip` characters, which their codes leave
 * out. For other keys `skip` is 0.
 *
 * Every row descends from `emptyRow` by copying, which keeps them all in one V8 elements kind. Only functions
 * whose names end in `InPlace` write to a row that they did not make.
 */
import type { Layout } from "./layout.ts"
import { leadOf } from "./natural.ts"
import { divergence, encode } from "./text.ts"

export type Row = Array<any>

/** The `null` makes it an array of arbitrary values rather than of integers. */
export const emptyRow: Row = [0, null].slice(0, 1)

export const countOf = (row: Row, stride: number): number => ((row.length - 1) / stride) | 0
export const keyAt = (layout: Layout, row: Row, at: number): any => row[at + layout.keyStride]
export const valueAt = (layout: Layout, leaf: Row, at: number): any => leaf[at + layout.stride]

export const codeOf = (layout: Layout, key: unknown, skip: number): number =>
  layout.text ? encode(key as string, skip) : layout.compound ? leadOf(key) : 0

/** Gives a new row the longest skip that its strings allow. `stale` says that its codes cannot be kept in any case. */
function recode(layout: Layout, row: Row, stride: number, stale: boolean): Row {
  if (layout.keyStride === 1 || row.length === 1) return row
  const shared = layout.text ? divergence(row[2], row[row.length - stride + 1], 0, row[2].length) : 0
  // Skipping one character gains too little to be worth checking it, and encoding the sought key afresh.
  const skip = shared > 1 ? shared : 0
  if (stale || skip !== row[0]) {
    row[0] = skip
    for (let slot = 1; slot < row.length; slot += stride) row[slot] = codeOf(layout, row[slot + 1], skip)
  }
  return row
}

export function insertAt(layout: Layout, row: Row, stride: number, at: number, key: unknown, value?: unknown): Row {
  const slot = at + 1
  if (layout.keyStride === 1) return stride === 1 ? row.toSpliced(slot, 0, key) : row.toSpliced(slot, 0, key, value)
  const skip: number = row[0]
  const code = codeOf(layout, key, skip)
  const next = stride === 2 ? row.toSpliced(slot, 0, code, key) : row.toSpliced(slot, 0, code, key, value)
  // A string between two others shares whatever they share. One at either end may not, and a first one sets the skip.
  const mayChangeSkip = row.length === 1 || (skip > 0 && (at === 0 || slot === row.length))
  return mayChangeSkip ? recode(layout, next, stride, false) : next
}

export function insertInPlace(layout: Layout, leaf: Row, at: number, key: unknown, value: unknown): void {
  const { keyStride, stride } = layout
  const end = leaf.length - 1
  for (let i = 0; i < stride; i++) leaf.push(0)
  for (let slot = end; slot > at; slot--) leaf[slot + stride] = leaf[slot]
  leaf[at + stride] = value
  leaf[at + keyStride] = key
  if (keyStride === 1) return
  leaf[at + 1] = codeOf(layout, key, leaf[0])
  if (leaf[0] > 0 && (at === 0 || at === end)) recode(layout, leaf, stride, false)
}

export function removeInPlace(leaf: Row, stride: number, at: number): void {
  for (let slot = at + 1; slot < leaf.length - stride; slot++) leaf[slot] = leaf[slot + stride]
  for (let i = 0; i < stride; i++) leaf.pop()
}

export function replaceAt(row: Row, stride: number, at: number, value: unknown): Row {
  const next = row.slice()
  next[at + stride] = value
  return next
}

export const removeAt = (row: Row, stride: number, at: number): Row =>
  row.length === stride + 1 ? emptyRow : row.toSpliced(at + 1, stride)

export const take = (layout: Layout, row: Row, stride: number, count: number): Row =>
  recode(layout, row.slice(0, count * stride + 1), stride, false)

export const drop = (layout: Layout, row: Row, stride: number, count: number): Row =>
  recode(layout, row.toSpliced(1, count * stride), stride, false)

export const concat = (layout: Layout, left: Row, right: Row, stride: number): Row =>
  recode(layout, left.concat(right.slice(1)), stride, left[0] !== right[0])

/** Adds an entry to the end of a row under construction, which `seal` then finishes. */
export function append(layout: Layout, draft: Row, stride: number, key: unknown, value?: unknown): void {
  if (layout.keyStride === 2) draft.push(0)
  draft.push(key)
  if (stride > layout.keyStride) draft.push(value)
}

/** The copy sheds the spare capacity that pushing leaves behind. */
export const seal = (layout: Layout, draft: Row, stride: number): Row => recode(layout, draft.slice(), stride, true)
