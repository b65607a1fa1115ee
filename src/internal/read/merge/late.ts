/** The two ways in which a record can be too late. */
import { spellMillis } from "../../format/field/duration.ts"
import type { BadLine } from "../RecordSource.ts"
import { badLineOf, type Entry } from "./Entry.ts"

/** `entry` sorts at its file's mark. */
export const behindMark = (entry: Entry, time: number, lateness: number): BadLine => {
  const mark = entry.time
  const message = `this record is ${spellMillis(mark - time)} behind an earlier one of its file, and the lateness is ${spellMillis(lateness)}`
  const hint = "sort the file by time, oldest first, or give the pipeline's order a greater lateness"
  return badLineOf(entry, { _tag: "LateRecord", message, time, mark }, hint)
}

/** The merge has passed `entry`, and reached `mark`. */
export const behindMerge = (entry: Entry, mark: number): BadLine => {
  const { time } = entry
  const message = `this record is ${spellMillis(mark - time)} behind the run, which had stopped waiting for its file`
  return badLineOf(entry, { _tag: "LateRecord", message, time, mark }, "wait longer, with a greater `idle`")
}
