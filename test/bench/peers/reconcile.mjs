// Two files merged by time, a mutable Map and a queue of deadlines. A merge must pull its lines, and awaiting each of
// readline's is slow, so it splits blocks itself. It validates nothing. Usage: reconcile.mjs <folder>
import { openSync, readSync } from "node:fs"
import { join } from "node:path"
import { StringDecoder } from "node:string_decoder"
import { flush, print } from "./lines.mjs"

const HOUR = 3_600_000, LATENESS = 300_000, WAIT = 48 * HOUR

/** A file's records in order of time. `peek` reads on until no later line can precede the first. */
const sorted = (name, parse) => {
  const fd = openSync(join(process.argv[2], name)), block = Buffer.alloc(65536), decoder = new StringDecoder()
  let records = [], first = 0, rest = "", mark = -Infinity
  const readOn = () => {
    const length = readSync(fd, block), lines = (rest + decoder.write(block.subarray(0, length))).split("\n")
    rest = lines.pop()
    records = records.slice(first)
    first = 0
    for (const line of lines) {
      const record = parse(line)
      if (record === undefined) continue
      let at = records.length
      for (; at > 0 && records[at - 1].at > record.at; at--) records[at] = records[at - 1]
      records[at] = record
      if (record.at > mark) mark = record.at
    }
    if (length === 0) mark = Infinity
  }
  return {
    peek() {
      while (mark !== Infinity && !(first < records.length && records[first].at <= mark - LATENESS)) readOn()
      return records[first]
    },
    take: () => records[first++]
  }
}

// Asking Intl is slow, so it is asked once for each hour.
const berlin = new Intl.DateTimeFormat("en", { timeZone: "Europe/Berlin", timeZoneName: "shortOffset" })
const hours = new Map()
const startOf = (hour) => {
  if (!hours.has(hour)) {
    const [day, month, year, h] = hour.split(/[. ]/), local = Date.UTC(year, month - 1, day, h)
    hours.set(hour, local - berlin.format(local - HOUR).split("GMT")[1] * HOUR)
  }
  return hours.get(hour)
}

const ledger = sorted("ledger.csv", (line) => {
  const a = line.indexOf(";"), id = line.slice(0, a)
  if (id === "Payment ID") return undefined
  const at = startOf(line.slice(a + 1, a + 14)) + line.slice(a + 15, a + 17) * 60_000 + line.slice(a + 18, a + 20) * 1000
  let booked = 0
  for (let i = a + 21; i < line.length; i++) if (line.charCodeAt(i) >= 48) booked = booked * 10 + line.charCodeAt(i) - 48
  return { id, at, booked: line[a + 21] === "-" ? -booked : booked, settled: undefined, closed: false }
})

const processor = sorted("processor.jsonl", (line) => {
  const { type, id, at, amount } = JSON.parse(line)
  if (type !== "settled") return undefined
  return { id, at: Date.parse(at), booked: undefined, settled: Math.round(amount * 100), closed: false }
})

const open = new Map()
const decimal = (cents) => (cents === undefined ? "" : (cents / 100).toFixed(2))
const close = (payment, status) => {
  const { id, at, booked, settled } = payment
  payment.closed = true
  open.delete(id)
  print(`${id},${status},${new Date(at).toISOString()},${decimal(booked)},${decimal(settled)}`)
}

// Payments open in order of time, so their deadlines are a queue.
let queue = [], head = 0
const closeUpTo = (limit, status) => {
  if (head === queue.length || queue[head].at > limit) return
  const due = []
  for (; head < queue.length && queue[head].at <= limit; head++) if (!queue[head].closed) due.push(queue[head])
  for (const payment of due.sort((a, b) => a.at - b.at || (a.id < b.id ? -1 : 1))) {
    close(payment, status ?? (payment.booked === undefined ? "unbooked" : "unsettled"))
  }
  if (head > queue.length / 2) [queue, head] = [queue.slice(head), 0]
}

print("id,status,at,booked,settled")
for (let a, b; (a = ledger.peek()), (b = processor.peek()), a ?? b; ) {
  const record = b === undefined || (a !== undefined && a.at <= b.at) ? ledger.take() : processor.take()
  closeUpTo(record.at - WAIT)
  const payment = open.get(record.id)
  if (payment === undefined) {
    open.set(record.id, record)
    queue.push(record)
  } else {
    payment.booked ??= record.booked
    payment.settled ??= record.settled
    close(payment, payment.booked === payment.settled ? "matched" : "different")
  }
}
closeUpTo(Infinity, "open")
flush()
