/** All that comes before the first record: options are checked, files found, tables read and the machine made. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { Refused } from "../diagnostic/Refused.ts"
import { nothing } from "../execute/collector.ts"
import { settingsOf } from "../execute/params.ts"
import type { AnyRunnable, Table } from "../execute/pipeline.ts"
import { isSequential, type LoadedTable, namesOf, type Plan, planOf } from "../execute/plan.ts"
import { isCompressed } from "../io/compression.ts"
import { isGlob } from "../io/expand.ts"
import { complete } from "../io/outlet.ts"
import { output } from "../io/output.ts"
import { isStdin } from "../io/paths.ts"
import { checkCombination } from "./combinations.ts"
import { delivery } from "./delivery.ts"
import { byName, filesByName } from "./names.ts"
import { findFiles } from "./preflight.ts"
import { runner } from "./runner.ts"
import { isPath, type Origin } from "./sequence.ts"
import { budgetFor } from "./spill/budgetFor.ts"
import { tableRun } from "./tables.ts"
import { Tally } from "./Tally.ts"
import type { AnyOptions } from "./types.ts"

export interface JobInput {
  readonly name: string
  /** With no folders or globs among them. */
  readonly files: ReadonlyArray<Origin>
  readonly rejects: string | undefined
}

export interface Job {
  readonly plan: Plan
  readonly options: AnyOptions
  /** One for each of the plan's. */
  readonly inputs: ReadonlyArray<JobInput>
  readonly tables: ReadonlyArray<LoadedTable>
  readonly tally: Tally
}

/** Under `order` every file is followed that can be, and otherwise the last. */
export const followedOf = (
  isOrdered: boolean,
  paths: ReadonlyArray<string>,
  { compression, follow }: Pick<AnyOptions, "compression" | "follow">
): Array<string> =>
  !follow ? [] : isOrdered ? paths.filter((path) => !isCompressed(path, compression)) : paths.slice(-1)

/** The inputs, and then the tables. */
const findInputs = (
  pipeline: AnyRunnable,
  options: AnyOptions,
  tally: Tally
): Effect.Effect<Array<JobInput>, unknown> =>
  Effect.gen(function* () {
    const given = yield* filesByName<Origin>(pipeline, options.input)
    const rejects = yield* byName<string>(pipeline, "rejects", options.rejects)
    const paths = given.flat().filter(isPath)
    if (!isSequential(pipeline) && paths.filter(isStdin).length > 1)
      return yield* new Refused({ message: "stdin can be read only once, and - is given twice" })
    const inputs = given.slice(0, given.length - Object.keys(pipeline.tables ?? {}).length).flat()
    const isOrdered = pipeline.order !== undefined
    const followed = followedOf(isOrdered, inputs.filter(isPath), options)
    const written = rejects.filter((path) => path !== undefined)
    yield* checkCombination(options, { inputs, followed, rejects: written, isOrdered })

    // A followed file need not exist yet.
    const awaited = new Set(followed.filter((path) => !isGlob(path)))
    const sought = paths.filter((path) => !awaited.has(path))
    const found = yield* findFiles(
      sought.map((path) => [path]),
      { ...options, rejects: written, followed: [...awaited] }
    )
    if (!options.follow && paths.length > 0 && paths.length === given.flat().length) tally.totalBytes = found.totalBytes
    const files = new Map<Origin, Array<Origin>>(sought.map((path, index) => [path, found.paths[index]!]))
    return namesOf(pipeline).map((name, index) => ({
      name,
      files: given[index]!.flatMap((origin) => files.get(origin) ?? [origin]),
      rejects: rejects[index]
    }))
  })

const loadTable = (
  table: Table<unknown, any>,
  { files, name, rejects: path }: JobInput,
  options: AnyOptions,
  whole: Tally
): Effect.Effect<LoadedTable, unknown, FileSystem> =>
  Effect.gen(function* () {
    const tally = new Tally()
    whole.tables.set(name, tally)
    const rejects = path === undefined ? [] : [yield* output(path, { role: "rejects file" })]
    const reading = {
      ...options,
      skip: options.onBadLines !== undefined,
      keepRejects: path !== undefined,
      onRead: (_: number, count: number) => (tally.bytes += count)
    }
    const { executor, feed, loaded } = yield* tableRun(name, table, files, nothing, reading)
    const onProgress = (): void => options.onProgress?.(whole.summary)
    const sent = delivery({ output: undefined, rejects }, { ...options, onProgress }, tally)
    yield* runner({ feed, executor, tally, delivery: sent })
    yield* complete(rejects)
    return loaded()
  }).pipe(Effect.scoped)

export const prepare = (pipeline: AnyRunnable, options: AnyOptions): Effect.Effect<Job, unknown, FileSystem | Scope> =>
  Effect.gen(function* () {
    const tally = new Tally()
    const settings = yield* settingsOf(pipeline, options.params)
    const inputs = yield* findInputs(pipeline, options, tally)
    const defined = Object.values(pipeline.tables ?? {})
    const tableFiles = inputs.splice(inputs.length - defined.length)
    if (inputs.length + defined.length > 1) tally.inputs = inputs.map(({ name }) => ({ name, lines: 0, bytes: 0 }))
    const tables = yield* Effect.forEach(defined, (table, index) =>
      loadTable(table, tableFiles[index]!, options, tally)
    )
    const budget = yield* budgetFor(pipeline, options)
    return { plan: planOf(pipeline, settings, tables), options: { ...options, budget }, inputs, tables, tally }
  })
