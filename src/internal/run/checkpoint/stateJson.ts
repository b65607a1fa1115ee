/** A state as one line of JSON, in pieces, whatever its size and depth. */
import { BATCH_BYTES } from "../../execute/collector.ts"
import { ByteWriter } from "../../text/ByteWriter.ts"
import { writeJson } from "../../text/json.ts"
import { Cursor, Entries, isSorted } from "./Cursor.ts"

/** Writes a value that has no children, or gives the cursor over those that it has. */
const begin = (out: ByteWriter, value: any, ancestors: ReadonlySet<unknown>): Cursor | void => {
  if (typeof value === "number" && !Number.isFinite(value)) return writeJson(out, String(value))
  if (typeof value === "function" || typeof value === "symbol") return writeJson(out, `[${typeof value}]`)
  if (typeof value !== "object" || value === null) return writeJson(out, value)
  if (ancestors.has(value)) return writeJson(out, "[circular]")
  if (
    Array.isArray(value) ||
    isSorted(value) ||
    value instanceof Map ||
    value instanceof Set ||
    value instanceof Entries
  )
    return new Cursor(value)
  if (ArrayBuffer.isView(value) || typeof value.toJSON === "function") return writeJson(out, value)
  const keys = Object.keys(value).filter((key) => value[key] !== undefined)
  return new Cursor(value, keys)
}

/** What goes before a container's next child, or after its last. Maps are lists of pairs, as keys need not be text. */
const punctuation = ({ count, hasPairs, keys, taken }: Cursor): string => {
  const [open, between, within, close] = keys ? ofObject : hasPairs && count > 0 ? ofMap : ofList
  if (taken === count) return count === 0 ? open + close : close
  return taken === 0 ? open : taken % 2 === 0 ? between : within
}

const ofObject = ["{", ",", ":", "}"] as const
const ofMap = ["[[", "],[", ",", "]]"] as const
const ofList = ["[", ",", ",", "]"] as const

export function* stateJson(state: unknown): Generator<Uint8Array, void> {
  const out = new ByteWriter()
  const stack: Array<Cursor> = []
  const ancestors = new Set<unknown>()
  const visit = (value: unknown): void => {
    const cursor = begin(out, value, ancestors)
    if (!cursor) return
    stack.push(cursor)
    ancestors.add(value)
  }
  visit(state)
  for (let cursor = stack.at(-1); cursor !== undefined; cursor = stack.at(-1)) {
    out.text(punctuation(cursor))
    if (cursor.taken < cursor.count) visit(cursor.next())
    else ancestors.delete(stack.pop()!.container)
    if (out.length >= BATCH_BYTES) yield out.take()
  }
  out.text("\n")
  yield out.take()
}
