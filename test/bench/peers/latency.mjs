// readline, one regex for keys in their usual order, and a Map for each open window, so that no line need be sorted.
// It validates nothing. Usage: latency.mjs <file>
import { eachLine, print } from "./lines.mjs"

const SIZE = 60_000, LATENESS = 10_000
const REQUEST = /^ts=(\S{16}):(\S+)Z \S+ path=(\S+) status=(\d+) ms=(\d+)(?: user=(\S+))?/
const windows = new Map()

const closeUpTo = (limit) => {
  for (const start of [...windows.keys()].filter((own) => own + SIZE <= limit).sort((a, b) => a - b)) {
    for (const [path, { errors, users, times }] of [...windows.get(start)].sort(([a], [b]) => (a < b ? -1 : 1))) {
      const sorted = Int32Array.from(times).sort(), requests = times.length
      const [p50, p99, max] = [50, 99, 100].map((percent) => sorted[Math.ceil((percent * requests) / 100) - 1])
      print(JSON.stringify({ start: new Date(start), path, requests, errors, users: users.size, p50, p99, max }))
    }
    windows.delete(start)
  }
}

let minute, start, paths, due = -Infinity
eachLine(
  process.argv[2],
  (line) => {
    const match = REQUEST.exec(line)
    // Most lines are of the same minute as the one before.
    if (match[1] !== minute) {
      start = Date.parse(`${(minute = match[1])}Z`)
      if ((paths = windows.get(start)) === undefined) windows.set(start, (paths = new Map()))
    }
    if (start >= due && match[2] * 1000 >= LATENESS) {
      closeUpTo(start)
      due = start + SIZE
    }
    let own = paths.get(match[3])
    if (own === undefined) paths.set(match[3], (own = { errors: 0, users: new Set(), times: [] }))
    if (+match[4] >= 500) own.errors++
    if (match[6] !== undefined) own.users.add(match[6])
    own.times.push(+match[5])
  },
  () => closeUpTo(Infinity)
)
