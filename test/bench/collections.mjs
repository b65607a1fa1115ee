#!/usr/bin/env node
// Times SortedMap beside Effect's SortedMap, sorted-btree's persistent API (`with` and `without`), and a mutable Map.
// Usage: collections.mjs [--json] [--keys N] [--rounds N] [--shape NAME]...
import { fork } from "node:child_process"
import { once } from "node:events"
import { fileURLToPath } from "node:url"
import { parseArgs } from "node:util"

const core = ["insert", "get", "overwrite", "remove"]

// An operation that a library lacks is left out, and shows as a dash.
const libraries = {
  async linemill() {
    const { SortedMap: M } = await import("linemill")
    return {
      empty: () => M.empty(),
      load: (entries) => M.fromIterable(entries),
      get: M.get,
      set: M.set,
      remove: M.remove,
      size: M.size,
      first: M.first,
      ceiling: M.ceiling,
      rank: M.rank,
      at: M.at,
      entries: M.range
    }
  },

  async effect(sample) {
    const M = await import("effect/SortedMap")
    const Order = await import("effect/Order")
    const order = Order[typeof sample]
    return {
      empty: () => M.empty(order),
      load: (entries) => M.fromIterable(entries, order),
      get: (map, key) => M.get(map, key).value,
      set: M.set,
      remove: M.remove,
      size: M.size,
      first: (map) => M.headOption(map).value,
      entries: M.entries
    }
  },

  async "sorted-btree"(sample) {
    const { default: BTree, simpleComparator } = (await import("sorted-btree")).default
    // Each is faster than its default comparator.
    const order = typeof sample === "number" ? (a, b) => a - b : Array.isArray(sample) ? comparePairs : simpleComparator
    return {
      empty: () => new BTree(undefined, order),
      load: (entries) => new BTree(entries, order),
      get: (map, key) => map.get(key),
      set: (map, key, value) => map.with(key, value, true),
      remove: (map, key) => map.without(key),
      size: (map) => map.size,
      first: (map) => map.minKey(),
      ceiling: (map, key) => map.getPairOrNextHigher(key),
      entries: (map) => map.entries()
    }
  },

  // It keeps no order and no versions. A script joins a tuple into a string.
  async Map(sample) {
    const keyOf = Array.isArray(sample) ? (key) => `${key[0]},${key[1]}` : (key) => key
    return {
      empty: () => new Map(),
      get: (map, key) => map.get(keyOf(key)),
      set: (map, key, value) => map.set(keyOf(key), value),
      remove: (map, key) => (map.delete(keyOf(key)), map),
      size: (map) => map.size
    }
  }
}

const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0)
const comparePairs = (a, b) => compare(a[0], b[0]) || compare(a[1], b[1])

let seed = 1
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit
const integer = () => below(2e9) - 1e9
const word = (alphabet = 97) =>
  String.fromCharCode(...Array.from({ length: 3 + below(14) }, () => alphabet + below(26)))

const shuffled = (items) => {
  const result = [...items]
  for (let i = result.length - 1; i > 0; i--) {
    const j = below(i + 1)
    ;[result[i], result[j]] = [result[j], result[i]]
  }
  return result
}
const ascending = (keys) => keys.toSorted(Array.isArray(keys[0]) ? comparePairs : compare)
const descending = (keys) => ascending(keys).reverse()

// `arrange` gives the order in which each operation visits the keys. Shapes marked `full` time every operation.
const shapes = {
  integers: { key: integer, arrange: shuffled, full: true },
  strings: { key: word, arrange: shuffled, full: true },
  "sorted integers": { key: integer, arrange: ascending },
  "reversed strings": { key: word, arrange: descending },
  "shared prefix": { key: () => `https://example.com/assets/images/products/${word()}`, arrange: shuffled },
  "non-ASCII": { key: () => word(0x430), arrange: shuffled },
  "long strings": { key: () => Array.from({ length: 10 }, () => word()).join("/"), arrange: shuffled },
  bigints: { key: () => BigInt(integer()) * 4_000_000_007n, arrange: shuffled },
  // Effect's SortedMap tests keys with Equal, so it cannot find an array.
  tuples: { key: () => [below(10_000), below(1e9)], arrange: shuffled, without: "effect" }
}

/** Flat copies, as a parser would make them: a lookup never holds the very object that was stored. */
const fresh = (keys) => structuredClone(keys)

const median = (values) => values.toSorted(compare)[values.length >> 1]
const geometricMean = (values) => Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length)

function distinctKeys(make, count) {
  const keys = new Map()
  while (keys.size < count) {
    const key = make()
    keys.set(String(key), key)
  }
  return [...keys.values()]
}

const tally = (items, score) => {
  let sum = 0
  for (let i = 0; i < items.length; i++) sum += score(items[i])
  return sum
}

/** The suites for one library on one shape. Each runs one round, and gives nanoseconds per operation. */
async function prepare(library, shape, count) {
  const { key, arrange } = shapes[shape]
  const keys = fresh(arrange(distinctKeys(key, count)))
  const sought = fresh(arrange(keys))
  const { empty, load, get, set, remove, size, first, ceiling, rank, at, entries } = await libraries[library](keys[0])

  let map
  const reading = (items, score) => () => tally(items, score)
  const writing = (items, change) => () => {
    for (let i = 0; i < items.length; i++) map = change(map, items[i])
    return size(map)
  }
  const time = (name, expected, run) => {
    const start = performance.now()
    const result = run()
    const elapsed = performance.now() - start
    if (result !== expected) throw new Error(`${library}, ${shape}, ${name}: expected ${expected}, got ${result}`)
    return [name, (elapsed * 1e6) / count]
  }

  const insert = writing(keys, (map, key) => set(map, key, 1))
  const read = reading(sought, (key) => get(map, key))
  const overwrite = writing(sought, (map, key) => set(map, key, 2))
  const removeAll = writing(sought, (map, key) => remove(map, key))
  const iterate = () => {
    let sum = 0
    for (const entry of entries(map)) sum += entry[1]
    return sum
  }

  return {
    core() {
      map = empty()
      return [
        time("insert", count, insert),
        time("get", count, read),
        time("overwrite", count, overwrite),
        time("remove", 0, removeAll)
      ]
    },
    others() {
      if (first === undefined) return []
      const unseen = fresh(keys.map(() => key()))
      const indices = shuffled(keys.keys())
      const sorted = ascending(keys).map((key) => [key, 1])
      if (size(map) === 0) insert()
      const branch = reading(unseen, (key) => +(set(map, key, 2) !== map))
      const firsts = reading(keys, () => +(first(map) !== undefined))
      const ceilings = reading(sought, (key) => ceiling(map, key)[1])
      const ranks = reading(sought, (key) => rank(map, key))
      const selections = reading(indices, (index) => at(map, index)[1])
      const between = writing(sought, (map, key) => (first(map), set(map, key, get(map, key) + 1)))
      const inTurn = () => {
        const branches = [map, map]
        for (let i = 0; i < count; i++) branches[i & 1] = set(branches[i & 1], sought[i], 0)
        return size(branches[0])
      }
      const rows = [
        time("insert into one old version", count, branch),
        time("first", count, firsts),
        ceiling && time("ceiling", count, ceilings),
        rank && time("rank", (count * (count - 1)) / 2, ranks),
        at && time("at", count, selections),
        time("iterate", count, iterate),
        time("load sorted", count, () => size(load(sorted))),
        time("two branches in turn", count, inTurn),
        time("get, overwrite and first", count, between)
      ]
      map = empty()
      return rows.filter(Boolean)
    }
  }
}

/** Starts a library in a process of its own, so that it shares neither heap nor type feedback with the others. */
async function start(library, shape, keys) {
  const args = ["--child", library, "--shape", shape, "--keys", keys]
  const child = fork(fileURLToPath(import.meta.url), args)
  child.on("exit", (code) => {
    if (code !== 0) throw new Error(`${library} failed on ${shape}`)
  })
  await once(child, "message")
  return { library, child, samples: {} }
}

/** One row per operation, and one for the geometric mean of the core four. */
async function compareOn(shape, options) {
  const names = Object.keys(libraries).filter((library) => library !== shapes[shape].without)
  const contenders = await Promise.all(names.map((library) => start(library, shape, options.keys)))
  const repeated = (suite) => Array(Number(options.rounds)).fill(suite)
  // They take turns, so that a busy spell on the machine falls on all of them.
  for (const suite of [...repeated("core"), ...(shapes[shape].full ? repeated("others") : [])]) {
    for (const { child, samples } of contenders) {
      child.send(suite)
      const [times] = await once(child, "message")
      for (const [name, time] of times) (samples[name] ??= []).push(time)
    }
  }
  const timings = contenders.map(({ library, child, samples }) => {
    child.disconnect()
    const times = Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, median(values)]))
    return [library, { "geometric mean": geometricMean(core.map((name) => times[name])), ...times }]
  })
  const times = Object.fromEntries(timings)
  return Object.entries(times.linemill).map(([operation, ours]) => {
    const nanoseconds = Object.keys(libraries).map((library) => [library, times[library]?.[operation] ?? null])
    const speedup = nanoseconds.slice(1).map(([library, theirs]) => [library, theirs && theirs / ours])
    return { shape, operation, nanoseconds: Object.fromEntries(nanoseconds), speedup: Object.fromEntries(speedup) }
  })
}

function markdown(rows) {
  const ratio = (value) => (value === null ? "-" : `${value.toFixed(1)}x`)
  return [
    "| keys | operation | linemill, ns | against Effect | against sorted-btree | against a mutable Map |",
    "| --- | --- | ---: | ---: | ---: | ---: |",
    ...rows.map(
      ({ shape, operation, nanoseconds, speedup }) =>
        `| ${shape} | ${operation} | ${Math.round(nanoseconds.linemill)} | ${Object.values(speedup).map(ratio).join(" | ")} |`
    )
  ].join("\n")
}

const { values: options } = parseArgs({
  options: {
    json: { type: "boolean" },
    keys: { type: "string", default: "200000" },
    rounds: { type: "string", default: "3" },
    shape: { type: "string", multiple: true, default: Object.keys(shapes) },
    child: { type: "string" }
  }
})
const [keys, rounds] = [Number(options.keys), Number(options.rounds)]

if (![keys, rounds].every((n) => Number.isInteger(n) && n > 0) || !options.shape.every((name) => name in shapes)) {
  console.error(`--keys and --rounds take positive integers; --shape takes one of: ${Object.keys(shapes).join(", ")}`)
  process.exitCode = 2
} else if (options.child) {
  const suites = await prepare(options.child, options.shape[0], keys)
  process.on("message", (suite) => process.send(suites[suite]()))
  process.send("ready")
} else {
  const rows = []
  for (const shape of options.shape) rows.push(...(await compareOn(shape, options)))
  console.log(options.json ? JSON.stringify({ node: process.version, keys, rounds, rows }, null, 2) : markdown(rows))
}
