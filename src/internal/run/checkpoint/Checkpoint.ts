/** A run's checkpoint: what it carries on from, and what it saves. */
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Scope } from "effect/Scope"
import type { Refused } from "../../diagnostic/Refused.ts"
import { type Plan, SOLE } from "../../execute/plan.ts"
import { lock } from "../../io/lock.ts"
import { statOrNothing } from "../../io/paths.ts"
import type { Job } from "../job.ts"
import type { Tally } from "../Tally.ts"
import type { AnyOptions } from "../types.ts"
import type { Constants } from "./Constants.ts"
import { Digest } from "./Digest.ts"
import { read, type Saved, write } from "./file.ts"
import { constantsOf } from "./findConstants.ts"
import { withFrames } from "./frames.ts"
import type { Header, SavedRejects, Terms } from "./header.ts"
import { checkWritten, mismatch } from "./resume.ts"
import { replay } from "./sample.ts"
import { fromStored, upgradeFrom, upgradeKey } from "./schema.ts"
import type { StateHolder } from "./state.ts"
import { firstDifference, storageOf } from "./terms.ts"
import { constantsToResume } from "./trial.ts"

type Work<A> = Effect.Effect<A, PlatformError | Refused, FileSystem | Scope>

const SAVING_CHANGES_RESULTS =
  "the first lines give other results once their state has been saved and loaded. Compare a state with a constant " +
  "by value, not with ===, and have any stateSchema keep all that the handlers read"

export interface Checkpoint {
  readonly path: string
  /** What it holds, if it exists. The sample is left out where the state is to be upgraded. */
  readonly header: Header | undefined
  /** The hashes of what the output and each input's rejects file are to keep. */
  readonly output: Digest
  readonly rejects: ReadonlyArray<{ readonly digest: Digest; readonly saved?: SavedRejects | undefined }>
  /** Sets the saved state, or else checks that the first one can be saved. */
  readonly load: (state: StateHolder) => Work<void>
  readonly save: (progress: Omit<Header, "terms">, state: StateHolder) => Effect.Effect<void, PlatformError | Refused>
}

const checkRejects = (
  path: string,
  saved: SavedRejects | undefined,
  rejects: string | undefined,
  { onBadLines }: AnyOptions
): Work<Digest> =>
  Effect.gen(function* () {
    // A run that stops at bad lines has no rejects to lose.
    if (saved === undefined || onBadLines === undefined) return new Digest()
    const storage = rejects === undefined ? "no" : storageOf(rejects)
    if (storage === saved.storage) return yield* checkWritten(path, "rejects file", rejects!, saved.written)
    return yield* mismatch(
      path,
      `it was made with ${saved.storage} \`rejects\`, and this run has ${storage} \`rejects\``
    )
  })

const restore = (
  path: string,
  pipeline: Plan,
  { header, stateInto }: Saved,
  holder: StateHolder,
  constants: Constants
): Work<void> =>
  Effect.gen(function* () {
    const upgrade = upgradeFrom(pipeline, header.terms.rules, path)
    holder.expect?.(constants)
    const stored = yield* stateInto(upgrade || pipeline.stateSchema ? [] : holder.sinks, constants)
    const own = upgrade
      ? yield* upgrade(stored)
      : yield* Either.mapLeft(fromStored(pipeline, stored), (why) => mismatch(path, why))
    const misfit = (error: TypeError): Refused =>
      mismatch(path, `${upgrade ? "the upgraded" : "its"} state does not fit the machine: ${error.message}`)
    yield* Effect.catchAllDefect(holder.set(own), (error) =>
      error instanceof TypeError ? misfit(error) : Effect.die(error)
    )
  })

/** Takes the lock, and checks everything but the inputs. It changes no file. */
export const openCheckpoint = (
  path: string,
  { inputs, options, plan: pipeline }: Job,
  terms: Terms
): Work<Checkpoint> =>
  Effect.gen(function* () {
    yield* lock(path)
    const saving = { constants: constantsOf(pipeline) }
    const save: Checkpoint["save"] = (progress, state) =>
      withFrames(pipeline, state, saving, (frames) => write(path, { terms, ...progress }, frames))
    if (statOrNothing(path) === undefined) {
      const load: Checkpoint["load"] = (state) =>
        withFrames(pipeline, state, {}, (frames) => Effect.sync(() => void Array.from(frames, () => {})))
      return {
        path,
        header: undefined,
        output: new Digest(),
        rejects: inputs.map(() => ({ digest: new Digest() })),
        load,
        save
      }
    }

    const saved = yield* read(path)
    const { rules } = saved.header.terms
    const isUpgraded = upgradeFrom(pipeline, rules, path) !== undefined
    const header = isUpgraded ? { ...saved.header, sample: undefined } : saved.header
    const difference = firstDifference(isUpgraded ? { ...header.terms, rules: terms.rules } : header.terms, terms)
    if (difference !== undefined) {
      const mayUpgrade =
        header.terms.pipeline === terms.pipeline && rules !== terms.rules && pipeline.version !== undefined
      const advice = `. To carry on with its state, give the pipeline an upgrade for ${JSON.stringify(upgradeKey(rules))}`
      return yield* mismatch(path, difference + (mayUpgrade ? advice : ""))
    }
    const { sample } = header
    if (sample && (yield* replay(pipeline, options, sample.text))?.sha256 !== sample.sha256) {
      const cause =
        "the first lines give other results than they did, so something that the rules depend on has changed"
      return yield* mismatch(path, cause)
    }
    const constants = constantsToResume(pipeline, options, saved.header.sample?.text)
    if (constants === undefined) return yield* mismatch(path, SAVING_CHANGES_RESULTS)
    const output = yield* checkWritten(path, "output", options.output!, header.output)
    const rejects = yield* Effect.forEach(inputs, (input) => {
      const own = header.rejects.find((one) => (one.input ?? SOLE) === input.name)
      return Effect.map(checkRejects(path, own, input.rejects, options), (digest) => ({ digest, saved: own }))
    })
    const load: Checkpoint["load"] = (state) => restore(path, pipeline, saved, state, constants)
    return { path, header, output, rejects, load, save }
  })

/** Tables are left out, as every run reads them again. */
export const totalsOf = ({ badLines, escapedFormulas, ignored, inputs, lines, outputs }: Tally): Header["totals"] => ({
  lines,
  linesByInput: inputs.length > 0 ? inputs.map((own) => own.lines) : undefined,
  ignored,
  outputs,
  escapedFormulas,
  badLines: Array.from(badLines, ([tag, { count }]) => [tag, count])
})
