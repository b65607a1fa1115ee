import type { Document } from "../format/document.ts"
import type { AnyMachine } from "../machine/tree.ts"
import { type SourceOptions, TextSource } from "../read/TextSource.ts"
import type { Collector } from "./collector.ts"
import { type Batches, Executor, type ExecutorOptions } from "./Executor.ts"

export type DriverOptions = SourceOptions & ExecutorOptions

/** A source and an executor, for a caller that pushes bytes at them, as a Stream does. */
export class Driver<T> {
  readonly source: TextSource
  readonly executor: Executor<T>

  constructor(document: Document, machine: AnyMachine, collector: Collector<T>, options: DriverOptions) {
    this.source = new TextSource(document, options)
    this.executor = new Executor(machine, collector, options)
  }

  *feed(chunk: Uint8Array): Batches<T> {
    this.source.feed(chunk)
    yield* this.executor.run(this.source)
  }

  *close(): Batches<T> {
    this.source.close()
    yield* this.executor.run(this.source)
  }

  *finish(): Batches<T> {
    yield* this.close()
    yield* this.executor.finish(this.source)
  }
}
