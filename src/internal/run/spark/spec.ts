/**
 * A Spark job runs a Node process for each task, with a shuffle and a sort between its stages:
 *
 *   survey  one task for each byte range   guesses where its records start    (these two only if a file is large)
 *   split   one for each partition         checks the guesses, and gives the splits
 *   scan    one for each split             bytes → each partition's records or states, and the malformed lines
 *   step    one for each partition         records or states → pieces of the output, and reports
 *   merge   as many again                  pieces → files
 */
import * as Path from "node:path"
import type { Plan } from "../../execute/plan.ts"
import type { Compression } from "../../io/compression.ts"
import type { Position } from "../../read/TextSource.ts"
import type { NaturalKey } from "../../collections/natural.ts"
import type { Setup } from "../engine.ts"
import type { Frames } from "../parallel/transfer.ts"
import type { MemoryOptions } from "../spill/Budget.ts"

/** What crosses the first shuffle: records, the states of a keyed machine, or those of any other, to one partition. */
export type Shuffle = "records" | "keyed states" | "all states"

/** What every task is told. Plain data. */
export interface Spec {
  readonly shuffle: Shuffle
  readonly setup: Setup
  readonly compression: Compression | undefined
  readonly memory: MemoryOptions
  readonly params: Plan["params"]
  readonly tables: Frames
  /** A part file starts at every this many records of a split. */
  readonly partRecords: number
  /** No split's rank is as great. */
  readonly ranks: number
}

/** A file, or a stretch of one that starts and ends between two records. */
export interface Split {
  /** Orders the splits by input, file and offset. */
  readonly rank: number
  readonly input: number
  /** The file's name in reports, and its absolute path. */
  readonly name: string
  readonly path: string
  readonly from?: Position | undefined
  /** Under `order`, the file's latest time before it. */
  readonly mark?: number | undefined
  readonly end?: number | undefined
}

export interface Task {
  readonly plan: Plan
  readonly spec: Spec
  readonly folder: string
  readonly partitions: number
  /** A partition gets its messages sorted by `order`. */
  readonly send: (message: unknown, partition?: number, order?: NaturalKey) => void
}

/** The files of the work folder that driver.py and the tasks know by name. */
export const fileIn = (folder: string, name: "spec" | "tasks" | "manifest"): string => Path.join(folder, name)
