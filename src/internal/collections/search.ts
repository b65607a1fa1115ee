/** Finds a key in a row. This is where the collections spend their time. */
import type { Layout } from "./layout.ts"
import { codeOf, keyAt, type Row } from "./row.ts"
import { compareFrom, divergence, encode } from "./text.ts"

/** Where a key belongs in a row: the offset of its entry, or `~offset` of the gap that it would go in. */
export type Place = number

/**
 * The offset of the first entry whose code is above `code`. It picks a group of four, and then an entry in the group.
 * Each round adds up comparisons rather than branching on them, so that its cache misses overlap.
 */
const offsetAbove = (row: Row, stride: number, code: number): number => {
  const end = row.length - 1
  const last = end - stride * 3
  if (last < 0) {
    let at = 0
    while (at < end && row[at + 1] <= code) at += stride
    return at
  }
  const group = stride << 2
  let above = 0
  for (let slot = last - stride + 1; slot > 0; slot = (slot - group) | 0) above = (above + +(row[slot] > code)) | 0
  // Groups are counted from the end. The first may overlap the second, so its start is clamped to 0.
  let at = (last - Math.imul(above, group)) | 0
  at &= ~(at >> 31)
  const within =
    +(row[(at + 1) | 0] <= code) + +(row[(at + (stride + 1)) | 0] <= code) + +(row[(at + (stride * 2 + 1)) | 0] <= code)
  return (at + Math.imul(within, stride)) | 0
}

/** Bisects the entries between two offsets. */
const bisect = (layout: Layout, row: Row, stride: number, key: unknown, start: number, end: number): Place => {
  for (let count = ((end - start) / stride) | 0; count > 0;) {
    const half = count >> 1
    const at = start + half * stride
    const other = keyAt(layout, row, at)
    const sign = layout.text ? compareFrom(key as string, other, row[0]) : layout.compare(key, other)
    if (sign < 0) count = half
    else if (sign > 0) {
      start = at + stride
      count -= half + 1
    } else if (sign === 0) return at
    else throw new TypeError(`An Order must return -1, 0 or 1, but this one returned ${String(sign)}`)
  }
  return ~start
}

/** Bisects the entries that have `code`, which end at the offset `end`. */
const bisectTies = (layout: Layout, row: Row, stride: number, key: unknown, code: number, end: number): Place => {
  let start = end
  while (start > 0 && row[start - stride + 1] === code) start -= stride
  return bisect(layout, row, stride, key, start, end)
}

const searchText = (layout: Layout, row: Row, stride: number, key: string, head: number, agreed: number): Place => {
  const skip: number = row[0]
  const code = skip === 0 ? head : encode(key, skip)
  const end = offsetAbove(row, stride, code)
  const tied = end > 0 && row[end - stride + 1] === code
  // A match needs no check of the prefix, which would read one more stored string.
  if (tied && key === row[end - stride + 2]) return end - stride
  return tied || skip > agreed ? settleText(layout, row, stride, key, agreed, code, end) : ~end
}

/** Finishes a search that codes could not: `key` may lack the row's prefix, or share its code with stored keys. */
const settleText = (
  layout: Layout,
  row: Row,
  stride: number,
  key: string,
  agreed: number,
  code: number,
  end: number
): Place => {
  const skip: number = row[0]
  const same = divergence(key, row[2], agreed, skip)
  if (same < skip) return compareFrom(key, row[2], same) < 0 ? ~0 : ~(row.length - 1)
  return bisectTies(layout, row, stride, key, code, end)
}

/** The code of a key for rows that skip nothing, as most near the root do. It is worked out once per descent. */
export const headOf = (layout: Layout, key: unknown): number => (layout.numeric ? 0 : codeOf(layout, key, 0))

/** The place of `key`. A string's first `agreed` characters are taken to be those of every key in the row. */
export const search = (layout: Layout, row: Row, stride: number, key: unknown, head: number, agreed: number): Place => {
  if (layout.text) return searchText(layout, row, stride, key as string, head, agreed)
  if (layout.compound) return bisectTies(layout, row, stride, key, head, offsetAbove(row, stride, head))
  if (layout.custom) return bisect(layout, row, stride, key, 0, row.length - 1)
  const end = offsetAbove(row, stride, key as number)
  return end > 0 && row[end - stride + 1] === key ? end - stride : ~end
}

/** How many of a branch's separators are at or below `key`: the index of the child that covers it. */
export const childFor = (layout: Layout, separators: Row, key: unknown, head: number, agreed: number): number => {
  // A constant stride lets V8 specialise the search for the two commonest kinds of key.
  if (layout.numeric) return offsetAbove(separators, 1, key as number)
  const { keyStride } = layout
  const place = layout.text
    ? searchText(layout, separators, 2, key as string, head, agreed)
    : search(layout, separators, keyStride, key, head, agreed)
  return (place < 0 ? ~place : place + keyStride) >> (keyStride - 1)
}
