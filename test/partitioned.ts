// Runs that must come out the same on threads and on Spark as in one process.
import { existsSync, readFileSync, rmSync } from "node:fs"
import { gzipSync } from "node:zlib"
import { workload } from "./checkpoint/support.ts"

export { workload }

/** Takes a file's content away, so that the next run must write it again. */
export const taken = (path: string) => {
  const content = existsSync(path) ? readFileSync(path, "latin1") : undefined
  rmSync(path, { force: true })
  return content
}

/** Puts one of `extras`, in turn, after every `gap` lines. */
export const sprinkled = (text: string, gap: number, extras: Array<string>) =>
  text
    .split("\n")
    .flatMap((line, i) => (i > 0 && i % gap === 0 ? [line, extras[(i / gap) % extras.length]!] : [line]))
    .join("\n")

export const faults = [
  "cancel,NOPE,x,,,",
  "limit,ACME,bad,buy,1.234,1",
  'limit,"TWO\nLINES","id\r\nand ""more""",sell,1,1\nlimit,"TWO\nLINES",b,buy,1,1',
  'cancel,"TWO\nLINES",gone,,,',
  "",
  "cancel,OTHER,y,,,\r",
  "halt,ACME"
]

const orders = workload("order-book", 20_000)
const stations = workload("station-stats", 50_000)
const dirty = `Orders of the day\n${sprinkled(orders, 97, faults)}limit,"LAST,a,buy,1,1\ncancel,END,z,,,`

/** A user's pipeline over `<key> <n>` lines. */
export const own = (machine: string, key = "Field.word()", format = "line") => `
import { Field, Format, Machine, Pipeline, SortedSet } from "linemill"
const line = Format.line("Add", { key: ${key}, n: Field.int() })
const input = ${format}
function* times(key, n) { for (let i = 0; i < n; i++) yield key + " " + i }
const machine = Machine.keyed(input, { key: "key", initial: 0, ${machine} })
export default Pipeline.make({ name: "mine", input, machine })`

const sums = `on: { Add: (sum, { n }) => Machine.emit(sum + n, sum + n) }, finish: (sum, key) => [key + "=" + sum]`
export const pairs = (count: number, key = (i: number) => `k${i % 13}`) =>
  Array.from({ length: count }, (_, i) => `${key(i)} ${i}\n`).join("")

const skipping = ["--on-error", "skip", "--rejects", "rejects"]

interface Case {
  name: string
  files: Record<string, string | Uint8Array>
  args: Array<string>
  code: number
  pipeline?: string
}

export const cases: Array<Case> = [
  { name: "orders", files: { a: orders }, args: ["order-book", "a"], code: 0 },
  {
    name: "final outputs over several inputs, one empty and one gzipped",
    files: { a: stations, b: "", "c.gz": gzipSync(`\ufeff${stations}😀;1\n\uffee;2`) },
    args: ["station-stats", "a", "b", "c.gz"],
    code: 0
  },
  { name: "no records", files: { a: "type,symbol,id,side,price,quantity\n" }, args: ["order-book", "a"], code: 0 },
  {
    name: "skipped lines, titles, quoted line breaks and a second header",
    files: { a: dirty, b: "quantity;price;side;id;symbol;type\r1;0,5;sell;s;ACME;limit\r;;;t;ACME;cancel\r" },
    args: ["order-book", "a", "b", ...skipping],
    code: 3
  },
  {
    name: "UTF-16, with reports as JSON",
    files: { a: Buffer.from(`\ufeffé -1\n${sprinkled(pairs(30_000), 500, ["ü -1", "?"])}\ufeffx 1`, "utf16le") },
    args: ["./mine.ts", "a", "--encoding", "utf-16le", "--error-format", "json", ...skipping],
    code: 3,
    pipeline: own(`on: { Add: (sum, { key, n }) => n < 0
      ? Machine.reject({ _tag: "Negative", key, seen: SortedSet.fromIterable([2n ** 70n]), when: new Date(0), f: times })
      : Machine.emit(sum + n, key + (sum + n)) }`)
  },
  {
    name: "lines that are too long, and invalid text",
    files: {
      a: Buffer.from(
        sprinkled(pairs(9), 2, ["x".repeat(700_000), "\xff 1", "y".repeat(200)]) + "z".repeat(200),
        "latin1"
      )
    },
    args: ["./mine.ts", "a", "--max-line-bytes", "100", ...skipping],
    code: 3,
    pipeline: own(sums)
  },
  {
    name: "the earliest of several rejections",
    files: { a: sprinkled(orders, 9000, ["cancel,A,x,,,\ncancel,B,x,,,\ncancel,C,x,,,\nnonsense"]) },
    args: ["order-book", "a"],
    code: 1
  },
  {
    name: "a malformed line before a rejection",
    files: { a: `${orders}nonsense\n`, b: "type,symbol,id,side,price,quantity\ncancel,A,x,,,\n" },
    args: ["order-book", "a", "b"],
    code: 1
  },
  { name: "a missing header", files: { a: orders, b: "1,2\n" }, args: ["order-book", "a", "b", ...skipping], code: 1 },
  {
    name: "a cut-off gzip file",
    files: { "a.gz": gzipSync(dirty).subarray(0, 100_000) },
    args: ["order-book", "a.gz", ...skipping],
    code: 4
  },
  {
    name: "counted sections, with too few and too many records",
    files: { a: `20\n${pairs(19)}bad\n40\n${pairs(30)}`, b: `0\n2\n${pairs(4)}` },
    args: ["./mine.ts", "a", "b", ...skipping],
    code: 3,
    pipeline: own(sums, "Field.word()", "Format.sequence(Format.counted(line), Format.counted(line))")
  },
  {
    name: "lazy outputs of many batches, on numeric keys",
    files: { a: "10 90000\n-2 1\n9 70000\n-30 60000\n0 2\n10 3\n" },
    args: ["./mine.ts", "a"],
    code: 0,
    pipeline: own(
      `on: { Add: (sum, { key, n }) => Machine.emitAll(sum + n, times(key, n)) }, finish: (sum, key) => times(key, sum)`,
      "Field.int()"
    )
  },
  {
    name: "a throw in the middle of a line's outputs",
    files: { a: `bad\n${pairs(40)}bad\n` },
    args: ["./mine.ts", "a", ...skipping],
    code: 70,
    pipeline: own(`on: { Add: (sum, { n }) => Machine.emitAll(sum, (function* tooMuch() {
      yield n
      if (n >= 20) throw new RangeError("too much")
    })()) }`)
  },
  {
    name: "a throw in finish",
    files: { a: pairs(40), b: "" },
    args: ["./mine.ts", "a", "b"],
    code: 70,
    pipeline: own(`on: { Add: Machine.next }, finish: (_, key) => { if (key > "k3") throw key; return [key] }`)
  },
  {
    name: "a file that imports effect, with names that a shell would act on",
    files: { "a $(b) 'c'; d": pairs(100) },
    args: ["./mine.ts", "a $(b) 'c'; d"],
    code: 0,
    pipeline: `import { sum as plus } from "effect/Number"
      ${own(`on: { Add: (sum, { n }) => Machine.emit(plus(sum, n), sum) }`)}`
  }
]

export const filesOf = ({ files, pipeline }: Case) => (pipeline ? { ...files, "mine.ts": pipeline } : files)
