/** The executor as each public stage, and over a whole text. Callers state the exact types. */
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Stream from "effect/Stream"
import { isDiagnostic } from "../diagnostic/errors.ts"
import type { Document } from "../format/document.ts"
import { uncopied } from "../io/streams.ts"
import { identity, mapped } from "../machine/make.ts"
import type { AnyMachine } from "../machine/tree.ts"
import { ActionSource } from "../read/ActionSource.ts"
import type { ReadOptions } from "../read/TextSource.ts"
import { printerOf } from "../format/syntax/printerOf.ts"
import type { Syntax } from "../format/syntax/Syntax.ts"
import { printToString } from "../text/ByteWriter.ts"
import { type Collector, Lines, Values } from "../execute/collector.ts"
import { Driver } from "../execute/Driver.ts"
import { type Batches, Executor } from "../execute/Executor.ts"
import type { WithSchema } from "../run/checkpoint/schema.ts"
import type { Budget, MemoryOptions } from "../run/spill/Budget.ts"
import { budgetFor } from "../run/spill/budgetFor.ts"
import { deliver, drive, driveChunks, type Skip } from "./stream.ts"

export interface StageOptions<D, E, R> extends ReadOptions {
  /** Without this, the first bad line fails the stream, after the outputs of the lines before it. */
  readonly skip?: Skip<D, E, R> | undefined
}

type Input<A> = Stream.Stream<A, unknown, unknown>
type Output = Stream.Stream<any, any, any>
type Options = StageOptions<any, unknown, unknown> & MemoryOptions & WithSchema

const withBudget = (options: Options, use: (budget: Budget) => Output): Output =>
  Stream.unwrapScoped(Effect.map(budgetFor(options, options), use))

/** How outputs are collected, and the elements of a Stream that a batch of them makes. */
export interface Collecting<T> {
  readonly collector: () => Collector<T>
  readonly elements: (output: T) => ReadonlyArray<unknown>
}

export const asValues: Collecting<Array<unknown>> = { collector: () => new Values(), elements: (values) => values }

export const asLines = (syntax: Syntax | undefined): Collecting<Uint8Array> => ({
  collector: () => new Lines(syntax),
  elements: (bytes) => (bytes.length > 0 ? [bytes] : [])
})

export const fromBytes = <T>(
  input: Input<Uint8Array>,
  document: Document,
  machine: AnyMachine,
  { skip, ...reading }: Options,
  { collector, elements }: Collecting<T>
): Output =>
  withBudget(reading, (budget) => {
    const options = { ...reading, budget, skip: skip !== undefined, keepRejects: skip?.rejects !== undefined }
    const driver = new Driver(document, machine, collector(), options)
    const release = Effect.sync(() => driver.source.release())
    return deliver(Stream.ensuring(drive(uncopied(input), driver), release), skip, elements)
  })

export const bytesToValues = (
  input: Input<Uint8Array>,
  document: Document,
  machine: AnyMachine,
  options: Options
): Output => fromBytes(input, document, machine, options, asValues)

export const actionsToValues = (
  input: Input<unknown>,
  machine: AnyMachine,
  skip?: Options["skip"],
  memory: MemoryOptions = {}
): Output =>
  withBudget(memory, (budget) => {
    const source = new ActionSource()
    const executor = new Executor(machine, new Values(), { budget, skip: skip !== undefined })
    const driver = {
      feed: (actions: ReadonlyArray<unknown>) => (source.feed(actions), executor.run(source)),
      finish: () => executor.finish(source)
    }
    return deliver(driveChunks(input, driver), skip, asValues.elements)
  })

export const valuesToLines = (input: Input<unknown>, syntax: Syntax): Output => {
  const write = printerOf(syntax)
  const lines = actionsToValues(
    input,
    mapped("mapOutputs")(identity, (value) => printToString(write, value))
  )
  return syntax.header ? Stream.concat(Stream.succeed(syntax.header.row), lines) : lines
}

const gather = (batches: ReadonlyArray<Batches<Array<unknown>>>): Array<any> =>
  batches.flatMap((some) => [...some].flatMap((batch) => batch.output))

export const textToValues = (text: string, document: Document): Either.Either<Array<any>, any> => {
  const driver = new Driver(document, identity, new Values(), { encoding: "utf-8" })
  try {
    return Either.right(gather([driver.feed(Buffer.from(text)), driver.finish()]))
  } catch (error) {
    if (isDiagnostic(error)) return Either.left(error)
    throw error
  } finally {
    driver.source.release()
  }
}
