/** Helpers for testing machines and formats, under any test runner. */
import { deepStrictEqual, fail } from "node:assert"
import { fileURLToPath } from "node:url"
import { inspect } from "node:util"
import type { Arbitrary } from "effect/FastCheck"
import type { Tagged } from "./internal/diagnostic/types.ts"
import { settle } from "./internal/effect/promises.ts"
import { Trial } from "./internal/execute/runOver.ts"
import { anyAction, anyDocument } from "./internal/format/arbitrary.ts"
import type { Format } from "./internal/format/types.ts"
import { assertSameState } from "./internal/machine/sameState.ts"
import { caseNames, faultsOf } from "./internal/run/cases.ts"
import { checkOptions } from "./internal/text/options.ts"
import { toText } from "./Format.ts"
import type * as Machine from "./Machine.ts"
import type * as Pipeline from "./Pipeline.ts"

/** Each check throws an AssertionError if it does not hold, and can be followed by another. */
export interface Then<S, O, R> {
  /** The actions are accepted and emit exactly these outputs. */
  thenEmits(...outputs: ReadonlyArray<O>): Then<S, O, R>
  /** One action is rejected, for this reason or one with this tag. */
  thenRejects(reason: R | (R & Tagged)["_tag"]): Then<S, O, R>
  thenState(state: S): Then<S, O, R>
  /** If the input ended here, `finish` would give exactly these outputs. */
  thenFinishes(...outputs: ReadonlyArray<O>): Then<S, O, R>
}

export interface When<S, A, O, R> {
  when(...actions: ReadonlyArray<A>): Then<S, O, R>
  /** Moves the machine's clocks on to a time with no action, so that the deadlines up to it fire. */
  whenClockReaches(time: number): Then<S, O, R>
}

/**
 * Starts a scenario from the state that some earlier actions leave. Every step is guarded, so a handler that changes
 * its state in place throws.
 *
 * @example
 * import sushi from "linemill/pipelines/sushi"
 * import { given } from "linemill/testing"
 *
 * given(sushi.machine, { _tag: "Sit", seat: 3, wishes: ["toro"] }).when({ _tag: "Plate", topping: "toro" }).thenEmits(3)
 */
export const given = <S, A, O, R>(
  machine: Machine.Machine<S, A, O, R>,
  ...history: ReadonlyArray<NoInfer<A>>
): When<S, A, O, R> => {
  const from = (...state: [S?]): Trial => {
    const trial = new Trial(machine, { guardsEveryStep: true })
    if (state.length > 0) trial.executor.state = state[0]
    return trial
  }
  const accepted = (trial: Trial): Trial => {
    const [first] = trial.rejections
    return first ? fail(`${inspect(first.action)} was rejected: ${inspect(first.reason)}`) : trial
  }
  const before = accepted(from().step(history)).state

  const checking = (outcome: Trial): Then<S, O, R> => {
    const checks: Then<S, O, R> = {
      thenEmits: (...outputs) => (deepStrictEqual(accepted(outcome).outputs, outputs), checks),
      thenRejects: (expected) => {
        const reasons = outcome.rejections.map(({ reason }) => (typeof expected === "string" ? reason._tag : reason))
        return (deepStrictEqual(reasons, [expected]), checks)
      },
      thenState: (state) => (assertSameState(outcome.state, state), checks),
      thenFinishes: (...outputs) => (deepStrictEqual(accepted(from(outcome.state).finish()).outputs, outputs), checks)
    }
    return checks
  }
  return {
    when: (...actions) => checking(from(before).step(actions)),
    whenClockReaches: (time) => checking(from(before).advance(time))
  }
}

export interface Fixture {
  readonly name: string
  /** Rejects with an AssertionError if the results differ from the case's files, or with what the pipeline threw. */
  readonly run: () => Promise<void>
}

/**
 * The cases of a folder, which run as under `linemill test`. With `update`, they rewrite their `.out` and `.err`.
 *
 * @example
 * import sushi from "linemill/pipelines/sushi"
 * import { fixtures } from "linemill/testing"
 * import { test } from "node:test"
 *
 * for (const { name, run } of fixtures(sushi, "fixtures/sushi")) test(name, run)
 */
export const fixtures = (
  pipeline: Pipeline.Any,
  folder: string | URL,
  options: { readonly update?: boolean | undefined } = {}
): Array<Fixture> => {
  checkOptions("fixtures", options, ["update"])
  const path = typeof folder === "string" ? folder : fileURLToPath(folder)
  return caseNames(path).map((name) => ({
    name,
    run: async () => {
      const faults = await settle(faultsOf(pipeline, path, name, options.update === true))
      if (faults.length > 0) fail(faults.join("\n"))
    }
  }))
}

/** Any one action of the format, for fast-check, which `effect/FastCheck` exports. */
export const action = <A>(format: Format<A>): Arbitrary<A> => anyAction(format.document)

/** The actions of any whole input, with its sections in order and its counts true. */
export const actions = <A>(format: Format<A>): Arbitrary<Array<A>> => anyDocument(format.document)

/** The text of any whole input. */
export const text = <A extends Tagged>(format: Format<A>): Arbitrary<string> =>
  actions(format).map((all) => toText(format, all))
