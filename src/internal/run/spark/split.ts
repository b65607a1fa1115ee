/**
 * Cuts large files into splits. Only what comes before a line break tells whether it ends a record, which line that is,
 * and which header it is under. So each range is read from a guess, and the guesses are then checked in turn.
 */
import * as fs from "node:fs"
import type { Plan } from "../../execute/plan.ts"
import { fileId } from "../../io/paths.ts"
import { fromStep } from "../../machine/make.ts"
import { next } from "../../machine/step.ts"
import type { Handler } from "../../machine/tree.ts"
import { type Position, startPosition } from "../../read/TextSource.ts"
import { partitionOf } from "../parallel/keys.ts"
import { type Outcome, RangeFolder, renumbered, startsAt } from "../parallel/RangeFolder.ts"
import { decode } from "../parallel/transfer.ts"
import type { Split, Task } from "./spec.ts"

/** A stretch of a file's bytes, cut anywhere. Without an `end` it is the file's last. */
export interface Range extends Split {
  readonly start: number
}

export interface Surveyed extends Range {
  readonly outcome: Outcome | undefined
}

export const rangesOf = (file: Omit<Split, "rank">, size: number, most: number): Array<Omit<Range, "rank">> => {
  const count = Math.max(1, Math.ceil(size / most))
  const offset = (index: number): number => Math.floor((size / count) * index)
  return Array.from({ length: count }, (_, index) => ({
    ...file,
    start: offset(index),
    end: index + 1 < count ? offset(index + 1) : undefined
  }))
}

type Survey = (start: number, end: number, like?: Position) => Outcome

/** Reads ranges with a machine whose state is the latest time. */
const surveyor = ({ plan, spec }: Task, { input, path }: Range): Survey => {
  const { order } = plan
  const step: Handler = (mark, action) => {
    if (order === undefined) return next(mark)
    const time = order.timeOf(action) as number
    if (!Number.isFinite(time)) throw new TypeError("the file cannot be read past this record")
    return next(Math.max(mark, time))
  }
  const own: Plan = { ...plan, inputs: [plan.inputs[input]!], machine: fromStep({ initial: -Infinity, step }) }
  const folder = new RangeFolder(own, { ...spec.setup, skip: true, keepRejects: false })
  const id = fileId(fs.statSync(path, { bigint: true }))
  return (start, end, like) => {
    const outcome = folder.fold({ path, id, start, end, like })
    return outcome._tag === "Folded" ? { ...outcome, badLines: [] } : outcome
  }
}

export const survey = (task: Task, range: Range): void => {
  const { end, rank, start } = range
  // Of the last range only the start matters, and a file that is not cut needs no survey.
  const outcome = start === 0 && end === undefined ? undefined : surveyor(task, range)(start, end ?? start)
  task.send({ ...range, outcome }, partitionOf(range.path, task.partitions), rank)
}

/** Where a range does not start as guessed, the split before it goes on. */
function* splitsOf(task: Task, ranges: ReadonlyArray<Surveyed>): Generator<Split> {
  const { input, name, path, rank } = ranges[0]!
  const { document } = task.plan.inputs[input]!
  let read: Survey | undefined
  let split: Split = { input, name, path, rank }
  let [at, mark] = [startPosition(), -Infinity]
  for (const range of ranges) {
    let { outcome } = range
    const { offset } = at.frame
    // Then the range before it has left no part of a record unread.
    const isAtCut = outcome?._tag === "Folded" && outcome.from.frame.offset === offset && !at.frame.discarding
    const lacksHeader = document[0]!.syntax.header?.absent !== undefined && at.place.header === undefined
    if (isAtCut && offset > (split.from?.frame.offset ?? 0) && !lacksHeader) {
      yield { ...split, end: offset }
      split = { ...split, rank: range.rank, from: at, mark }
    }
    if (range.end === undefined) break
    if (outcome?._tag !== "Folded" || !startsAt(outcome, at, document)) {
      // From the line break that `at` follows: two bytes hold its last unit in any encoding.
      outcome = (read ??= surveyor(task, range))(Math.max(0, offset - 2), range.end, at)
      if (outcome._tag !== "Folded" || !startsAt(outcome, at, document)) break
    }
    at = renumbered(outcome, at.place.line).to
    mark = Math.max(mark, decode(outcome.states)[0][0][1])
  }
  yield split
}

export const split = (task: Task, sorted: Iterable<Surveyed>): void => {
  const ranges: Array<Surveyed> = []
  for (const range of sorted) {
    ranges.push(range)
    if (range.end === undefined) for (const own of splitsOf(task, ranges.splice(0))) task.send(own)
  }
}
