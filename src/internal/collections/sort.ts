/** Puts natural keys in order. It sorts numbers natively where it can, as each comparison of keys misses the cache. */
import type { Layout } from "./layout.ts"
import { Loader } from "./load.ts"
import { compareNatural, leadOf } from "./natural.ts"
import { entriesOf, keyOf, type Pages, valueOf } from "./Table.ts"
import { divergence, encode } from "./text.ts"
import type { Node } from "./tree.ts"

type KeyAt = (entry: number) => unknown

/** For each key of a run, a number that never sorts against it, from what follows the keys' common start. */
function codesOf(keyAt: KeyAt, run: Int32Array, item = 0): Float64Array | undefined {
  const itemAt = (i: number): unknown => {
    const key = keyAt(run[i]!)
    return Array.isArray(key) ? key[item] : key
  }
  const first = itemAt(0)
  let skip = typeof first === "string" ? first.length : 0
  let isSame = true
  for (let i = 1; i < run.length && (skip > 0 || isSame); i++) {
    const own = itemAt(i)
    if (typeof own === "string" && skip > 0) skip = divergence(first as string, own, 0, skip)
    isSame &&= own === first
  }
  if (isSame) return first === undefined ? undefined : codesOf(keyAt, run, item + 1)
  const codes = new Float64Array(run.length)
  for (let i = 0; i < run.length; i++) {
    const own = itemAt(i)
    if (typeof own !== typeof first || typeof own === "object") return undefined
    codes[i] = typeof own === "string" ? encode(own, skip) : leadOf(own)
  }
  return codes
}

/** Sorts a run of entries by their codes, and then each run of ties, `depth` times at most. */
function sortRun(keyAt: KeyAt, run: Int32Array, unit: number, depth: number): void {
  const codes = run.length > 8 && depth > 0 ? codesOf(keyAt, run) : undefined
  let low = Infinity
  let high = -Infinity
  for (let i = 0; codes !== undefined && i < codes.length; i++) {
    low = Math.min(low, codes[i]!)
    high = Math.max(high, codes[i]!)
  }
  if (codes === undefined || !(high - low > 0 && high - low < Infinity))
    return void run.sort((a, b) => compareNatural(keyAt(a), keyAt(b)))
  // A double holds an entry, which is below `unit`, and as much of the code as fits above it.
  const steps = 2 ** 52 / unit
  for (let i = 0; i < run.length; i++)
    codes[i] = Math.floor(((codes[i]! - low) / (high - low)) * steps) * unit + run[i]!
  codes.sort()
  for (let start = 0, end = 0; start < run.length; start = end) {
    const base = Math.floor(codes[start]! / unit) * unit
    for (; end < run.length && codes[end]! < base + unit; end++) run[end] = codes[end]! - base
    if (end - start > 1) sortRun(keyAt, run.subarray(start, end), unit, depth - 1)
  }
}

/** Reorders ascending numbers by their keys, which must all differ. */
export function sortByKey(entries: Int32Array, keyAt: KeyAt): Int32Array {
  sortRun(keyAt, entries, 2 ** (32 - Math.clz32(entries.at(-1)!)), 8)
  return entries
}

export function treeOf(layout: Layout, pages: Pages, size: number): Node {
  const entries = sortByKey(entriesOf(pages, size), (entry) => keyOf(pages, entry))
  const loader = new Loader(layout)
  for (let i = 0; i < size; i++) loader.append(keyOf(pages, entries[i]!), valueOf(pages, entries[i]!))
  return loader.finish()
}
