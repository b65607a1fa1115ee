// readline and a mutable Map, in whole tenths so that the mean is exact. It validates nothing.
// Usage: station-stats.mjs <file>
import { eachLine, print } from "./lines.mjs"

const stations = new Map()
const decimal = (tenths) => (tenths / 10).toFixed(1)

eachLine(
  process.argv[2],
  (line) => {
    const at = line.indexOf(";")
    const name = line.slice(0, at), tenths = Math.round(line.slice(at + 1) * 10)
    const stats = stations.get(name)
    if (stats === undefined) return void stations.set(name, { min: tenths, max: tenths, sum: tenths, count: 1 })
    if (tenths < stats.min) stats.min = tenths
    if (tenths > stats.max) stats.max = tenths
    stats.sum += tenths
    stats.count++
  },
  () => {
    for (const [name, { min, max, sum, count }] of [...stations].sort(([a], [b]) => (a < b ? -1 : 1))) {
      print(`${name}=${decimal(min)}/${decimal(Math.round(sum / count))}/${decimal(max)}`)
    }
  }
)
