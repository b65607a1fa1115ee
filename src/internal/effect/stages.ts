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
import { Lines, Values } from "../execute/collector.ts"
import { Driver, type DriverOptions } from "../execute/Driver.ts"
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
export type Options = StageOptions<any, unknown, unknown> & MemoryOptions & WithSchema

const withBudget = (options: Options, use: (budget: Budget) => Output): Output =>
  Stream.unwrapScoped(Effect.map(budgetFor(options, options), use))

const fromBytes = <T>(
  input: Input<Uint8Array>,
  start: (options: DriverOptions) => Driver<T>,
  { skip, ...reading }: Options,
  elements: (output: T) => ReadonlyArray<unknown>
): Output =>
  withBudget(reading, (budget) => {
    const driver = start({ ...reading, budget, skip: skip !== undefined, keepRejects: skip?.rejects !== undefined })
    const retire = Effect.sync(() => driver.source.release())
    return deliver(Stream.ensuring(drive(uncopied(input), driver), retire), skip, elements)
  })

export const bytesToValues = (
  input: Input<Uint8Array>,
  document: Document,
  machine: AnyMachine,
  options: Options
): Output =>
  fromBytes(
    input,
    (given) => new Driver(document, machine, new Values(), given),
    options,
    (values) => values
  )

export const bytesToBytes = (
  input: Input<Uint8Array>,
  document: Document,
  machine: AnyMachine,
  output: Syntax | undefined,
  options: Options
): Output =>
  fromBytes(
    input,
    (given) => new Driver(document, machine, new Lines(output), given),
    options,
    (bytes) => (bytes.length > 0 ? [bytes] : [])
  )

export const actionsToValues = (
  input: Input<unknown>,
  machine: AnyMachine,
  skip?: Options["skip"],
  holding: MemoryOptions = {}
): Output =>
  withBudget(holding, (budget) => {
    const source = new ActionSource()
    const executor = new Executor(machine, new Values(), { budget, skip: skip !== undefined })
    const driver = {
      feed: (actions: ReadonlyArray<unknown>) => (source.feed(actions), executor.run(source)),
      finish: () => executor.finish(source)
    }
    return deliver(driveChunks(input, driver), skip, (values) => values)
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
