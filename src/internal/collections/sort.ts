/** Puts a table's entries in order. It sorts numbers natively where it can, as each comparison of keys misses the cache. */
import type { Layout } from "./layout.ts"
import { Loader } from "./load.ts"
import { compareNatural, leadOf } from "./natural.ts"
import { entriesOf, keyOf, type Pages, valueOf } from "./Table.ts"
import { divergence, encode } from "./text.ts"
import type { Node } from "./tree.ts"

/** For each key of a run, a number that never sorts against it, from what follows the keys' common prefix. */
function codesOf(pages: Pages, run: Int32Array): Float64Array {
  const codes = new Float64Array(run.length)
  const first: unknown = keyOf(pages, run[0]!)
  if (typeof first === "string") {
    let skip = first.length
    for (let i = 1; i < run.length && skip > 0; i++) skip = divergence(first, keyOf(pages, run[i]!), 0, skip)
    for (let i = 0; i < run.length; i++) codes[i] = encode(keyOf(pages, run[i]!), skip)
  } else for (let i = 0; i < run.length; i++) codes[i] = leadOf(keyOf(pages, run[i]!))
  return codes
}

/** Sorts a run of entries by their codes, and then each run of ties, `depth` times at most. */
function sortRun(pages: Pages, run: Int32Array, unit: number, depth: number): void {
  const codes = run.length > 8 && depth > 0 ? codesOf(pages, run) : undefined
  let low = Infinity
  let high = -Infinity
  for (let i = 0; codes !== undefined && i < codes.length; i++) {
    low = Math.min(low, codes[i]!)
    high = Math.max(high, codes[i]!)
  }
  if (codes === undefined || !(high - low > 0 && high - low < Infinity))
    return void run.sort((a, b) => compareNatural(keyOf(pages, a), keyOf(pages, b)))
  // A double holds an entry, which is below `unit`, and as much of the code as fits above it.
  const steps = 2 ** 52 / unit
  for (let i = 0; i < run.length; i++)
    codes[i] = Math.floor(((codes[i]! - low) / (high - low)) * steps) * unit + run[i]!
  codes.sort()
  for (let start = 0, end = 0; start < run.length; start = end) {
    const base = Math.floor(codes[start]! / unit) * unit
    for (; end < run.length && codes[end]! < base + unit; end++) run[end] = codes[end]! - base
    if (end - start > 1) sortRun(pages, run.subarray(start, end), unit, depth - 1)
  }
}

export function treeOf(layout: Layout, pages: Pages, size: number): Node {
  const entries = entriesOf(pages, size)
  sortRun(pages, entries, 2 ** (32 - Math.clz32(entries.at(-1)!)), 8)
  const loader = new Loader(layout)
  for (let i = 0; i < size; i++) loader.append(keyOf(pages, entries[i]!), valueOf(pages, entries[i]!))
  return loader.finish()
}
