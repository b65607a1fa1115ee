/**
 * A saved state comes back as new objects, and without what its `stateSchema` leaves out. Before a resume, whether that
 * matters is tried on the first lines. `finish` is not: it may count on the whole input, and fail or never end without it.
 */
import { createHash } from "node:crypto"
import * as Either from "effect/Either"
import type { Batches } from "../../execute/Executor.ts"
import type { Plan } from "../../execute/plan.ts"
import { TextSource } from "../../read/TextSource.ts"
import { executorFor, setupOf } from "../parts.ts"
import { Tally } from "../Tally.ts"
import type { AnyOptions } from "../types.ts"
import type { Constants } from "./Constants.ts"
import { constantsOf } from "./findConstants.ts"
import { flatten } from "./flatten.ts"
import { rebuild } from "./Rebuilder.ts"
import { forReplay } from "./sample.ts"
import { fromStored, toStored } from "./schema.ts"

/** A large `initial` makes each pass slow. */
const MOST_MS = 250
/** A line's outputs may be endless. */
const MOST_BATCHES = 64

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
    let count = 0
    for (const { badLines, output } of batches) {
      printed.update(output).update("!".repeat(badLines.length))
      if (++count > MOST_BATCHES) throw new RangeError("too much to compare")
    }
  }
  try {
    for (let at = 0; at < text.length;) {
      source.feed(text.subarray(at, (at += 1 + (at >> 1))))
      print(executor.run(source))
      if (pass && performance.now() < until) executor.state = pass(executor.state)
    }
    return printed.digest("hex")
  } catch {
    return undefined
  } finally {
    source.release()
  }
}

/** The constants with which a state comes back as good as it was. Undefined if there are none such. */
export const constantsToResume = (
  plan: Plan,
  given: AnyOptions,
  text: Uint8Array | undefined
): Constants | undefined => {
  const known = constantsOf(plan)
  if (text === undefined) return known
  const options = forReplay(given)
  const plain = outcome(plan, options, text)
  const keepsResults = (constants: Constants): boolean => {
    const passed = outcome(plan, options, text, (state) => {
      const frames = flatten(Either.getOrThrow(toStored(plan, state)), { constants: known })
      return Either.getOrThrow(fromStored(plan, rebuild(frames, constants)))
    })
    return (passed ?? plain) === plain
  }
  if (plain === undefined) return known
  const fitting = [constantsOf(plan, setupOf(options), text), known].find(keepsResults)
  // Results that differ in any case are no fault of the saving.
  return fitting ?? (plain === outcome(plan, options, text) ? undefined : known)
}
