/**
 * A `stateSchema` makes new objects, so no constant comes back through it as itself. Nor does what it leaves out. Whether
 * that matters is tried on the first lines.
 */
import { createHash } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Batches } from "../../execute/Executor.ts"
import type { Plan } from "../../execute/plan.ts"
import { TextSource } from "../../read/TextSource.ts"
import { executorFor, setupOf } from "../parts.ts"
import { Tally } from "../Tally.ts"
import type { AnyOptions } from "../types.ts"
import { fromStored, toStored } from "./schema.ts"

/** A large `initial` makes each pass slow. */
const MOST_MS = 250

/** The hash of the outputs, with the state put through `pass` at ever longer intervals. Undefined if anything throws. */
const outcome = (
  plan: Plan,
  options: AnyOptions,
  text: Uint8Array,
  pass?: (state: unknown) => unknown
): string | undefined => {
  const source = new TextSource(plan.inputs[0]!.document, setupOf(options))
  const executor = executorFor(plan, options, new Tally())
  const [printed, until] = [createHash("sha256"), performance.now() + MOST_MS]
  const print = (batches: Batches<Uint8Array>): void => {
    for (const { badLines, output } of batches) printed.update(output).update("!".repeat(badLines.length))
  }
  try {
    for (let at = 0; at < text.length;) {
      source.feed(text.subarray(at, (at += 1 + (at >> 4))))
      print(executor.run(source))
      if (pass && performance.now() < until) executor.state = pass(executor.state)
    }
    print(executor.finish(source))
    return printed.digest("hex")
  } catch {
    return undefined
  } finally {
    source.release()
  }
}

export const schemaChangesResults = (plan: Plan, given: AnyOptions, text: Uint8Array): boolean => {
  if (plan.stateSchema === undefined) return false
  const options = { ...given, onBadLines: () => Effect.void, countActions: false, budget: undefined }
  const through = (state: unknown): unknown =>
    Either.getOrThrow(Either.flatMap(toStored(plan, state), (stored) => fromStored(plan, stored)))
  const [plain, passed] = [outcome(plan, options, text), outcome(plan, options, text, through)]
  // Results that differ in any case are no fault of the schema's.
  return plain !== undefined && passed !== undefined && plain !== passed && plain === outcome(plan, options, text)
}
