// Sums sales by shop, reading each syntax the quick way. It validates nothing. Usage: sales.mjs <syntax> <file>
import { readFileSync } from "node:fs"
import { eachLine, flush, print } from "./lines.mjs"

const [syntax, path] = process.argv.slice(2)
const shops = new Map()

const add = (shop, amount) => {
  const own = shops.get(shop), cents = Math.round(amount * 100)
  if (own === undefined) return void shops.set(shop, { sales: 1, cents })
  own.sales++
  own.cents += cents
}

const finish = () => {
  for (const [shop, { sales, cents }] of [...shops].sort(([a], [b]) => (a < b ? -1 : 1))) {
    print(`${shop},${sales},${(cents / 100).toFixed(2)}`)
  }
}

const matching = (pattern) => (line) => {
  const match = pattern.exec(line)
  if (match !== null) add(match[1], match[2])
}

const readers = {
  csv: matching(/^\d+,[^,]*,([^,]*),[^,]*,[^,]*,([^,]*)/),
  jsonl: (line) => {
    const { shop, amount } = JSON.parse(line)
    add(shop, amount)
  },
  logfmt: matching(/ shop=(\S+) .*? amount=(\S+)/),
  "fixed-width": (line) => add(line.slice(33, 45).trimEnd(), line.slice(65)),
  // The sums need no message, so it passes over an event's other lines.
  multiline: matching(/^\d\S+ \S+ (\S+) (\S+)/)
}

if (syntax === "json-array") {
  for (const { shop, amount } of JSON.parse(readFileSync(path, "utf8"))) add(shop, amount)
  finish()
  flush()
} else eachLine(path, readers[syntax], finish)
