/** Tables are read whole, before the other inputs, each as a small run of its own. */
import { createHash } from "node:crypto"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import type { Collector } from "../execute/collector.ts"
import { Executor } from "../execute/Executor.ts"
import type { Table } from "../execute/pipeline.ts"
import type { LoadedTable } from "../execute/plan.ts"
import { tableMachine } from "../execute/table.ts"
import { Start } from "../read/Start.ts"
import type { Feed } from "./Feed.ts"
import { type FeedOptions, textSource } from "./feeds.ts"
import { type Origin, pullEach, sequence } from "./sequence.ts"

export interface TableRun<T> {
  readonly feed: Feed
  readonly executor: Executor<T>
  /** For once the feed has ended. */
  readonly loaded: () => LoadedTable
}

export const tableRun = <T>(
  name: string,
  { format, key }: Table<unknown, any>,
  origins: ReadonlyArray<Origin>,
  collector: Collector<T>,
  options: FeedOptions
): Effect.Effect<TableRun<T>, never, Scope> =>
  Effect.gen(function* () {
    const { compression, onRead, skip } = options
    const hash = createHash("sha256")
    const pull = yield* pullEach(origins, name, { compression, onRead: (count) => onRead?.(0, count) })
    const hashed = Effect.tap(pull, (chunk) =>
      Effect.sync(() => hash.update(chunk instanceof Start ? "\0" : (chunk ?? "")))
    )
    const executor = new Executor(tableMachine(key), collector, { skip })
    return {
      feed: sequence(yield* textSource(format.document, options), hashed),
      executor,
      loaded: () => ({ name, rows: executor.state, sha256: hash.digest("hex") })
    }
  })
