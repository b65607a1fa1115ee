/** What a task of each stage does with its messages. */
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { settingsOf } from "../../execute/params.ts"
import type { AnyRunnable } from "../../execute/pipeline.ts"
import { planOf } from "../../execute/plan.ts"
import { decode } from "../parallel/transfer.ts"
import { budgetFor } from "../spill/budgetFor.ts"
import { fold } from "./fold.ts"
import { stored } from "./folder.ts"
import { merge } from "./merge.ts"
import { scan } from "./scan.ts"
import { fileIn, type Spec, type Task } from "./spec.ts"
import { split, survey } from "./split.ts"
import { step } from "./step.ts"

export type Stage = "survey" | "split" | "scan" | "step" | "merge"

export const runStage = (
  pipeline: AnyRunnable,
  stage: Stage,
  messages: Iterable<any>,
  given: Omit<Task, "plan" | "spec">
): Effect.Effect<void, unknown, FileSystem> =>
  Effect.gen(function* () {
    if (stage === "merge") return given.send(yield* merge(given.folder, messages))
    const [spec] = [...(yield* stored<Spec>(fileIn(given.folder, "spec")))] as [Spec]
    const plan = planOf(pipeline, yield* settingsOf(pipeline, spec.params), decode(spec.tables))
    const task = { ...given, plan, spec }
    if (stage === "step") return step(task, yield* budgetFor(plan, spec.memory), messages)
    if (stage === "split") return split(task, messages)
    for (const message of messages) {
      if (stage === "survey") survey(task, message)
      else yield* (spec.shuffle === "records" ? scan : fold)(task, message)
    }
  }).pipe(Effect.scoped)
