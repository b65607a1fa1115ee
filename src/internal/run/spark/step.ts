/** Runs the machine over one partition's records, or combines its states, and gives each result its point. */
import { StateTooLarge } from "../../diagnostic/errors.ts"
import { Lines } from "../../execute/collector.ts"
import { Executor } from "../../execute/Executor.ts"
import { checkRoom } from "../../execute/heap.ts"
import { outputSyntax } from "../../execute/pipeline.ts"
import type { Stage } from "../../execute/Stage.ts"
import { nodeOf } from "../../machine/tree.ts"
import { startPosition, TextSource } from "../../read/TextSource.ts"
import { areInFront, combining, constantsIn } from "../parallel/combining.ts"
import { Partition } from "../parallel/Partition.ts"
import { contextOf, RecordsWriter, textOf } from "../parallel/Records.ts"
import { portable, toStop } from "../parallel/stop.ts"
import { decode } from "../parallel/transfer.ts"
import type { Budget } from "../spill/Budget.ts"
import { giveUp, type States } from "./fold.ts"
import { comparePoints, interleave, type Point, pointAt } from "./order.ts"
import { outputFile, type Reports } from "./pieces.ts"
import { Placer } from "./Placer.ts"
import { type Outline, type Run, RUN_BYTES, RunWriter } from "./scan.ts"
import type { Task } from "./spec.ts"

type Message = Outline | Reports | Run | States

/** Under `order` the runs of several splits overlap. */
function* sorted(runs: Iterable<Run>, keepRejects: boolean | undefined): Generator<Run | undefined> {
  const writer = new RunWriter(keepRejects)
  for (const [run, from, to] of interleave(runs)) {
    const { records, ties, times } = run
    if (to - from === records.count) yield* [writer.take(), run]
    else {
      for (let row = from; row < to; row++) {
        const size = writer.add(times[row]!, ties[row]!, contextOf(records, row).input, textOf(records, row))
        if (size >= RUN_BYTES) yield writer.take()
      }
    }
  }
  yield writer.take()
}

const stepRecords = ({ spec }: Task, partition: Partition, placer: Placer, runs: Iterable<Run>): void => {
  const isTimed = partition.stage.leaf.timing !== undefined
  let before: Point | undefined
  const take = (run: Run): void => {
    const clocks = isTimed ? Float64Array.from(run.times) : undefined
    placer.place(partition.step({ ...run.records, clocks }), run, before)
    before = pointAt(run, run.times.length - 1)
  }
  for (const run of sorted(runs, spec.setup.keepRejects)) {
    if (run) take(run)
    if (placer.reporter.isStopped) return
  }
  // The last record of all moves this partition's clock too.
  const { last } = placer
  if (isTimed && before && comparePoints(before, last!) < 0)
    take({ _tag: "Run", times: [last![0]], ties: [last![1]], records: new RecordsWriter(false).take() })
}

const combine = (stages: ReadonlyArray<Stage>, budget: Budget, placer: Placer, all: Iterable<States>): void => {
  for (const { frames } of all) {
    try {
      combining(stages, decode(frames, constantsIn(stages)))()
      budget.count()
      budget.measure()
      checkRoom("the combined state has outgrown memory", "use more partitions")
    } catch (error) {
      if (error instanceof StateTooLarge)
        placer.reporter.add([Infinity, -Infinity], { _tag: "Stop", stop: toStop(error) })
      else giveUp(placer.reporter, error)
      return
    }
  }
}

/** A machine that is not keyed as a whole has all of its states in one partition, which the others know by having none. */
const finishWhole = ({ plan, spec: { setup } }: Task, budget: Budget, placer: Placer, all: Iterable<States>): void => {
  const executor = new Executor(plan.machine, new Lines(outputSyntax(plan.output), false), { budget, skip: setup.skip })
  const isInFront = areInFront(nodeOf(plan.machine))
  const front = executor.stages.filter((_, at) => isInFront[at])
  combine(front, budget, placer, all)
  const { reporter } = placer
  if (reporter.isStopped || !placer.hasWork) return

  const source = new TextSource(plan.inputs.at(-1)!.document, setup)
  const { frame, place } = startPosition()
  source.open(placer.end.split.name, { frame, place: { ...place, line: placer.end.line } })
  const point: Point = [Infinity, 0]
  const piece = { _tag: "Outputs", file: outputFile(0), times: [Infinity], ties: [0] } as const
  try {
    for (const { badLines, formulas: count, output: bytes } of executor.finish(source)) {
      if (bytes.length > 0) placer.send({ ...piece, bytes, ends: [bytes.length] })
      if (count) reporter.add(point, { _tag: "Formulas", count })
      for (const own of badLines)
        reporter.add(point, { _tag: "BadLine", badLine: { ...own, diagnostic: portable(own.diagnostic!) } })
    }
  } catch (error) {
    reporter.add(point, { _tag: "Stop", stop: toStop(error) })
  }
}

export const step = (task: Task, budget: Budget, messages: Iterable<Message>): void => {
  const { plan, spec } = task
  const placer = new Placer(task)
  function* work<Own extends Run | States>(): Generator<Own> {
    for (const message of messages) {
      if (message._tag === "Outline") placer.learn(message)
      else if (message._tag === "Reports") placer.send(message)
      else {
        placer.hasWork = true
        yield message as Own
      }
    }
  }

  if (spec.shuffle === "all states") finishWhole(task, budget, placer, work())
  else {
    const partition = new Partition(plan, spec.setup, budget)
    if (spec.shuffle === "records") stepRecords(task, partition, placer, work())
    else combine([partition.stage], budget, placer, work())
    if (!placer.reporter.isStopped) placer.place(partition.finish(placer.end.split.name))
  }
  placer.reporter.flush()
}
