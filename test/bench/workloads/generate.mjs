// Makes a seeded input. Usage: generate.mjs <workload> <lines> [shape] [path]
// A workload that yields lines goes to `path` or stdout. One that yields `[file, line]` makes `path` a folder.
import { appendFileSync, mkdirSync } from "node:fs"
import { join } from "node:path"
import { dealt, IDS, KEYS, keys, latency, reconcile, sales, SYNTAXES } from "./business.mjs"
import { badSushi, bureaucracy, luckyDraw, orderedSet, sushi } from "./contests.mjs"
import { nexmark } from "./nexmark.mjs"
import { foreignWord, word } from "./random.mjs"
import { orderBook, orderBookJsonl, stationStats, visits } from "./records.mjs"

const [name, count, shape = "usual", path] = process.argv.slice(2)
const lines = Number(count)

const prefixedWord = (low, high) => `chefsspecialoftheseason${word(low, high)}`

const each = (shapes, make) =>
  Object.fromEntries(Object.entries(shapes).map(([own, value]) => [own, () => make(value)]))

const workloads = {
  sushi: {
    usual: () => sushi(lines),
    "write-heavy": () => sushi(lines, { plates: 0.1 }),
    "common-prefixes": () => sushi(lines, { spell: prefixedWord }),
    "non-ascii": () => sushi(lines, { spell: foreignWord }),
    "huge-vocabulary": () => sushi(lines, { toppings: Math.ceil(lines / 3) }),
    "all-bad": () => badSushi(lines)
  },
  bureaucracy: {
    usual: () => bureaucracy(lines),
    "write-heavy": () => bureaucracy(lines, { arrivals: 0.8 }),
    "sorted-keys": () => bureaucracy(lines, { sorted: true }),
    "common-prefixes": () => bureaucracy(lines, { spell: prefixedWord }),
    "non-ascii": () => bureaucracy(lines, { spell: foreignWord }),
    "huge-vocabulary": () => bureaucracy(lines, { arrivals: 1 / 3 })
  },
  "lucky-draw": {
    usual: () => luckyDraw(lines),
    "write-heavy": () => luckyDraw(lines, { issued: Math.ceil(lines * 0.8) }),
    "sorted-keys": () => luckyDraw(lines, { sorted: true }),
    "one-holder": () => luckyDraw(lines, { holders: 1 })
  },
  "ordered-set": { usual: () => orderedSet(lines) },
  "station-stats": {
    usual: () => stationStats(lines),
    "10000-stations": () => stationStats(lines, { stations: 10_000 })
  },
  "order-book": { usual: () => orderBook(lines) },
  "order-book-jsonl": { usual: () => orderBookJsonl(lines) },
  visits: { usual: () => visits(lines) },
  latency: {
    usual: () => latency(lines),
    sorted: () => latency(lines, { sorted: true }),
    "100-files": () => dealt(latency(lines, { sorted: true }), 100)
  },
  reconcile: { usual: () => reconcile(lines) },
  sales: each(SYNTAXES, (syntax) => sales(lines, syntax)),
  keys: each(KEYS, (make) => keys(lines, make)),
  ids: each(IDS, (make) => make(lines)),
  nexmark: { usual: () => nexmark(lines) }
}

const workload = workloads[name]?.[shape === "crlf" ? "usual" : shape]
if (workload === undefined || !(lines >= 1)) {
  console.error("usage: generate.mjs <workload> <lines> [shape] [path]")
  process.exit(2)
}

const write = (file, text) => {
  if (path === undefined) return new Promise((resolve) => process.stdout.write(text, resolve))
  if (file !== "") mkdirSync(path, { recursive: true })
  return appendFileSync(join(path, file), text)
}

const ending = shape === "crlf" ? "\r\n" : "\n"
const pending = new Map()
for (const record of workload()) {
  const isDealt = Array.isArray(record)
  const file = isDealt ? record[0] : ""
  const text = (pending.get(file) ?? "") + (isDealt ? record[1] : record) + ending
  const isFull = text.length >= 65536
  pending.set(file, isFull ? "" : text)
  if (isFull) await write(file, text)
}
for (const [file, text] of pending) await write(file, text)
