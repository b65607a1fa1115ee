// Prints a seeded input. Usage: generate.mjs <pipeline> <lines> [shape]
import { pipeline } from "node:stream/promises"
import { badSushi, bureaucracy, luckyDraw, orderedSet, sushi } from "./contests.mjs"
import { foreignWord, word } from "./random.mjs"
import { orderBook, orderBookJsonl, stationStats, visits } from "./records.mjs"

const [name, count, shape = "usual"] = process.argv.slice(2)
const lines = Number(count)

const prefixedWord = (low, high) => `chefsspecialoftheseason${word(low, high)}`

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
    "fixed-width": () => stationStats(lines, { fixedWidth: true }),
    "10000-stations": () => stationStats(lines, { stations: 10_000 })
  },
  "order-book": { usual: () => orderBook(lines) },
  "order-book-jsonl": { usual: () => orderBookJsonl(lines) },
  visits: { usual: () => visits(lines) }
}

function* batches(records, ending) {
  let pending = ""
  for (const record of records) {
    pending += record + ending
    if (pending.length < 65536) continue
    yield pending
    pending = ""
  }
  yield pending
}

const workload = workloads[name]?.[shape === "crlf" ? "usual" : shape]
if (workload === undefined || !(lines >= 1)) {
  console.error("usage: generate.mjs <pipeline> <lines> [shape]")
  process.exit(2)
}
await pipeline(batches(workload(), shape === "crlf" ? "\r\n" : "\n"), process.stdout)
