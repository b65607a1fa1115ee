// readline, one regex, a mutable Map and a binary heap. It validates only the line's shape. Usage: visits.mjs <file>
import { eachLine, print } from "./lines.mjs"

const QUOTED = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`
const COMBINED = new RegExp(String.raw`^(\S+) \S+ \S+ \[([^\]]+)\] ${QUOTED} \d{3} (\d+|-) ${QUOTED} ${QUOTED}$`)
const MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"
const TIMEOUT = 30 * 60_000

// 17/May/2015:10:05:03 +0200, several times faster than through Date.parse.
const parseTime = (text) => {
  const two = (at) => (text.charCodeAt(at) - 48) * 10 + text.charCodeAt(at + 1) - 48
  const month = MONTHS.indexOf(text.slice(3, 6)) / 3
  const offset = (two(22) * 60 + two(24)) * (text[21] === "-" ? -1 : 1)
  return Date.UTC(two(7) * 100 + two(9), month, two(0), two(12), two(15) - offset, two(18))
}

// The heap is ordered by `due`, a visit's end when it was pushed. One that has grown since is pushed again.
const open = new Map(), heap = []
const before = (a, b) => a.due < b.due || (a.due === b.due && a.client < b.client)

const push = (visit) => {
  visit.due = visit.end
  let at = heap.length
  for (let parent; at > 0 && before(visit, heap[(parent = (at - 1) >> 1)]); at = parent) heap[at] = heap[parent]
  heap[at] = visit
}

const pop = () => {
  const top = heap[0], last = heap.pop()
  if (heap.length === 0) return top
  let at = 0
  for (let child = 1; child < heap.length; at = child, child = 2 * at + 1) {
    if (child + 1 < heap.length && before(heap[child + 1], heap[child])) child++
    if (!before(heap[child], last)) break
    heap[at] = heap[child]
  }
  heap[at] = last
  return top
}

const closeBefore = (limit) => {
  while (heap.length > 0 && heap[0].due < limit) {
    const visit = pop()
    if (visit.end > visit.due) push(visit)
    else {
      const { client, requests, bytes } = visit
      const start = new Date(visit.start).toISOString(), end = new Date(visit.end).toISOString()
      open.delete(client)
      print(JSON.stringify({ client, start, end, requests, bytes }))
    }
  }
}

let clock = -Infinity
eachLine(
  process.argv[2],
  (line) => {
    const match = COMBINED.exec(line)
    const client = match[1], time = parseTime(match[2]), bytes = match[3] === "-" ? 0 : +match[3]
    if (time > clock) clock = time
    closeBefore(clock - TIMEOUT)
    let visit = open.get(client)
    if (visit === undefined) {
      open.set(client, (visit = { client, start: time, end: time, due: time, requests: 0, bytes: 0 }))
      push(visit)
    }
    if (time < visit.start) visit.start = time
    if (time > visit.end) visit.end = time
    visit.requests++
    visit.bytes += bytes
  },
  () => closeBefore(Infinity)
)
