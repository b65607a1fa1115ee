import * as v8 from "node:v8"
import * as vm from "node:vm"
import * as threads from "node:worker_threads"
import { PipelineThrew, StateTooLarge } from "../diagnostic/errors.ts"
import type { Excerpt } from "../diagnostic/types.ts"

const MIB = 1 << 20

/** Past this the heap is collected and measured. A small heap needs a larger share kept free, for V8's own garbage. */
const suspectAt = (limit: number): number => Math.max(limit * 0.55, Math.min(limit * 0.8, limit - 24 * MIB))

/** If this share of that is still in use, the run stops. */
const FULL = 0.9

/** V8 reports one limit for both generations, but state can fill only the old one. */
const oldSpaceLimit = (): number => {
  const flags = `${process.env["NODE_OPTIONS"] ?? ""} ${process.execArgv.join(" ")}`
  const given = [...flags.matchAll(/--max[-_]old[-_]space[-_]size[= ](\d+)/g)].at(-1)?.[1]
  const megabytes = Number(given ?? threads.resourceLimits.maxOldGenerationSizeMb) || Infinity
  return Math.min(megabytes * MIB, v8.getHeapStatistics().heap_size_limit - 48 * MIB)
}

export const oldSpaceUsed = (): number =>
  v8
    .getHeapSpaceStatistics()
    .reduce((sum, space) => sum + (space.space_name === "new_space" ? 0 : space.space_used_size), 0)

/** Young objects count too: one collection may move them all to the old generation. */
const heapUsed = (): number => v8.getHeapStatistics().used_heap_size

let gc: (() => void) | undefined

export const collectGarbage = (): void => {
  // Threads share the flag, so another may unset it in between.
  while (gc === undefined) {
    const isExposed = "gc" in globalThis
    v8.setFlagsFromString("--expose-gc")
    gc = vm.runInNewContext("globalThis.gc") as typeof gc
    // V8 refuses cached code that was made under other flags.
    if (!isExposed) v8.setFlagsFromString("--no-expose-gc")
  }
  gc()
}

let limit: number | undefined

export const heapLimit = (): number => (limit ??= oldSpaceLimit())

/** For a thread that V8 allows more than it is meant to use. */
export const setHeapLimit = (bytes: number): void => void (limit = bytes)

/** The most that the heap can hold before a run stops. */
export const heapRoom = (): number => suspectAt(heapLimit()) * FULL

/** Whether there is too little room for work that takes extra memory to save time. */
export const isHeapTight = (): boolean => heapUsed() > heapLimit() / 2 - 64 * MIB

// Finding the limit loads modules that a small run does without.
export const isHeapSuspect = (): boolean => heapUsed() >= 12 * MIB && heapUsed() >= suspectAt(heapLimit())

let checks = 0
let isMakingRoom = false

/** How often this thread has checked its heap, for a watchdog that checks it when the thread does not. */
export const checkCount = (): number => (isMakingRoom ? ++checks : checks)

/** For work that may take long, starts with a full heap, and ends with less in it. It counts as checking throughout. */
export const makingRoom = (work: () => void): void => {
  isMakingRoom = true
  try {
    work()
  } finally {
    isMakingRoom = false
    checks++
  }
}

/** Throws while there is still room to say why, where V8 would abort the process. */
export const checkRoom = (complaint: string, remedy: string, full = FULL): void => {
  checks++
  if (!isHeapSuspect()) return
  collectGarbage()
  const used = heapUsed()
  if (used < suspectAt(heapLimit()) * full) return
  const [held, allowed] = [Math.round(used / MIB), Math.round(heapLimit() / MIB)]
  throw new StateTooLarge(
    `${complaint}: ${held} MB of a ${allowed} MB heap. ` +
      `Raise the limit with NODE_OPTIONS=--max-old-space-size=${allowed * 2}, or ${remedy}`
  )
}

/** `obstacle` is what keeps the state from moving to disk. */
export const checkHeap = (source: string, line: number, obstacle?: string): void =>
  checkRoom(
    `the state has outgrown memory at ${source}:${line}`,
    obstacle === undefined ? "have the machine keep less" : `let it move to disk, which it cannot: ${obstacle}`
  )

/** What a step threw, with its place. Running out of room there is no bug in the pipeline. */
export const thrownAt = (error: unknown, source: string, line?: number, excerpt?: Excerpt): Error =>
  error instanceof StateTooLarge
    ? new StateTooLarge(`at ${source}:${line ?? "end"}, ${error.message}`)
    : new PipelineThrew(error, source, line, excerpt)
