// Counts lines in a Map by their text, and parses only to sort. Usage: keys.mjs <bigint|tuple|long-string> <file>
import { eachLine, print } from "./lines.mjs"

const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0)
const [parse, order] = {
  bigint: [BigInt, compare],
  tuple: [(key) => key.split(" "), (a, b) => compare(a[0], b[0]) || a[1] - b[1]],
  "long-string": [String, compare]
}[process.argv[2]]

const counts = new Map()
eachLine(
  process.argv[3],
  (line) => {
    const own = counts.get(line)
    if (own === undefined) counts.set(line, { line, key: parse(line), n: 1 })
    else own.n++
  },
  () => {
    for (const { line, n } of [...counts.values()].sort((a, b) => order(a.key, b.key))) print(`${line} ${n}`)
  }
)
