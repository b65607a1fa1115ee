// A mutable sorted list in buckets, the usual answer where the language has no tree. It validates nothing.
// Usage: ordered-set.mjs <file>
import { eachLine, print } from "./lines.mjs"

const BUCKET = 512
// Bucket i holds the members above limits[i - 1] and up to limits[i]. It may be empty.
const buckets = [], limits = []

const lowerBound = (items, x) => {
  let low = 0, high = items.length
  while (low < high) {
    const mid = (low + high) >> 1
    if (items[mid] < x) low = mid + 1
    else high = mid
  }
  return low
}

const load = (members) => {
  let bucket = [], previous
  for (const x of Float64Array.from(members).sort()) {
    if (x === previous) continue
    previous = x
    if (bucket.push(x) < BUCKET) continue
    buckets.push(bucket)
    limits.push(x)
    bucket = []
  }
  buckets.push(bucket)
  limits.push(Infinity)
}

const kth = (k) => {
  for (const bucket of buckets) {
    if (k <= bucket.length) return bucket[k - 1] ?? -1
    k -= bucket.length
  }
  return -1
}

const query = (type, x) => {
  if (type === "2") return print(kth(x))
  let b = lowerBound(limits, x)
  const bucket = buckets[b], at = lowerBound(bucket, x), found = bucket[at] === x
  if (type === "0") {
    if (!found) bucket.splice(at, 0, x)
    if (bucket.length < 2 * BUCKET) return
    buckets.splice(b + 1, 0, bucket.splice(BUCKET))
    limits.splice(b, 0, bucket[BUCKET - 1])
  } else if (type === "1") {
    if (found) bucket.splice(at, 1)
  } else if (type === "3") {
    let count = found ? at + 1 : at
    while (b > 0) count += buckets[--b].length
    print(count)
  } else if (type === "4") {
    let member = found ? x : at > 0 ? bucket[at - 1] : undefined
    while (member === undefined && b > 0) member = buckets[--b].at(-1)
    print(member ?? -1)
  } else {
    let member = bucket[at]
    while (member === undefined && ++b < buckets.length) member = buckets[b][0]
    print(member ?? -1)
  }
}

let counted = false
eachLine(process.argv[2], (line) => {
  if (line === "") return
  const f = line.split(" ")
  if (buckets.length > 0) query(f[0], +f[1])
  else if (counted) load(f)
  else if (f[0] === "0") load([])
  else counted = true
})
