/** The driver as each public stage, and over whole values for tests. Callers state the exact types. */
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Stream from "effect/Stream"
import { isDiagnostic } from "../diagnostic/errors.ts"
import type { Tagged } from "../diagnostic/types.ts"
import type { Document } from "../format/document.ts"
import { borrowed } from "../io/input.ts"
import { type AnyMachine, emit } from "../machine/types.ts"
import { printerOf } from "../format/syntax/printerOf.ts"
import type { Syntax } from "../format/syntax/Syntax.ts"
import { writeToString } from "../text/ByteWriter.ts"
import { ActionDriver } from "../execute/ActionDriver.ts"
import { type Collector, Lines, Values } from "../execute/collector.ts"
import { type Batches, Driver, type DriverOptions, type ReadOptions } from "../execute/Driver.ts"
import { Fold } from "../execute/Fold.ts"
import { deliver, drive, driveChunks, type Skip } from "./stream.ts"

export interface StageOptions<D, E, R> extends ReadOptions {
  /** Without this, the first bad line fails the stream, after the outputs of the lines before it. */
  readonly skip?: Skip<D, E, R> | undefined
}

type Input<A> = Stream.Stream<A, unknown, unknown>
type Output = Stream.Stream<any, any, any>
type Options = StageOptions<any, unknown, unknown>

/** Emits each action as it is. */
export const identity: AnyMachine = { initial: undefined, step: emit, finish: () => [] }

const fromBytes = <T>(
  input: Input<Uint8Array>,
  start: (options: DriverOptions) => Driver<T>,
  { skip, ...reading }: Options,
  elements: (output: T) => ReadonlyArray<unknown>
): Output =>
  Stream.suspend(() => {
    const driver = start({ ...reading, skip: skip !== undefined, keepRejects: skip?.rejects !== undefined })
    const retire = Effect.sync(() => driver.retire())
    return deliver(Stream.ensuring(drive(borrowed(input, driver), driver), retire), skip, elements)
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

export const actionsToValues = (input: Input<unknown>, machine: AnyMachine, skip?: Options["skip"]): Output =>
  Stream.suspend(() => {
    const driver = new ActionDriver(machine, skip !== undefined)
    return deliver(driveChunks(input, driver), skip, (values) => values)
  })

export const valuesToLines = (input: Input<unknown>, syntax: Syntax): Output => {
  const write = printerOf(syntax)
  const lines = actionsToValues(input, {
    ...identity,
    step: (state, value) => emit(state, writeToString(write, value))
  })
  return syntax.header ? Stream.concat(Stream.succeed(syntax.header.row), lines) : lines
}

const gather = (batches: ReadonlyArray<Batches<Array<unknown>>>): Array<any> =>
  batches.flatMap((some) => [...some].flatMap((batch) => batch.output))

export const textToValues = (text: string, document: Document): Either.Either<Array<any>, any> => {
  const driver = new Driver(document, identity, new Values(), {})
  try {
    return Either.right(gather([driver.feed(Buffer.from(text)), driver.finish()]))
  } catch (error) {
    if (isDiagnostic(error)) return Either.left(error)
    throw error
  } finally {
    driver.retire()
  }
}

export interface Outcome<S, A, O, R> {
  /** The state after the last action. */
  readonly state: S
  /** What the steps emitted, and then `finish`. */
  readonly outputs: ReadonlyArray<O>
  /** Each rejection, with the index and action that it left without effect. One in `finish` has no action. */
  readonly rejections: ReadonlyArray<{ readonly index: number; readonly action: A | undefined; readonly reason: R }>
}

export const runOver = (machine: AnyMachine, actions: Iterable<unknown>): Outcome<any, any, any, any> => {
  const outputs: Array<unknown> = []
  const rejections: Array<{ index: number; action: unknown; reason: Tagged }> = []
  const all: Collector<void> = { push: (output) => outputs.push(output), full: false, take: () => {} }
  const fold = new Fold(machine, all)
  let index = 0
  const settle = (action: unknown, first: Tagged | undefined): void => {
    for (
      let reason = first;
      reason !== undefined || fold.pending !== undefined;
      reason = fold.pending && fold.drain()
    ) {
      if (reason !== undefined) rejections.push({ index, action, reason })
    }
    index++
  }
  for (const action of actions) settle(action, fold.apply(action))
  fold.finish()
  settle(undefined, undefined)
  return { state: fold.state, outputs, rejections }
}
