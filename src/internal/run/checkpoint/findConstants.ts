/** A pipeline's constants are the objects of `initial`, and those that two runs over the same lines both put in a state. */
import { nothing } from "../../execute/collector.ts"
import { Executor } from "../../execute/Executor.ts"
import type { Observation, Observer } from "../../execute/Observer.ts"
import type { Plan } from "../../execute/plan.ts"
import { leavesOf, nodeOf } from "../../machine/tree.ts"
import { type SourceOptions, TextSource } from "../../read/TextSource.ts"
import { Constants } from "./Constants.ts"
import { walk } from "./walk.ts"

/** How much is looked at of the state after each step. The last states are looked at in full. */
const VALUES_FOR_A_STEP = 256

const adding =
  (found: Set<object>) =>
  (object: object): boolean =>
    found.size < found.add(object).size

const objectsOfRun = (plan: Plan, options: SourceOptions, text: Uint8Array): Set<object> => {
  const found = new Set<object>()
  let last: Observation = { step: undefined }
  const look = (): Observation => {
    walk((last.step as { state?: unknown } | undefined)?.state, VALUES_FOR_A_STEP, adding(found))
    return (last = { step: undefined })
  }
  const observer: Observer = { step: look, output: () => {}, settled: () => {}, badLine: () => {} }
  const executor = new Executor(plan.machine, nothing, { observer, skip: true })
  const source = new TextSource(plan.inputs[0]!.document, options)
  try {
    source.feed(text)
    for (const _ of executor.run(source));
  } catch {
    // What has been found by then still holds, and the run itself reports its own faults.
  } finally {
    source.release()
  }
  look()
  const whole = new Set<object>()
  walk(executor.state, Infinity, adding(whole))
  return new Set([...found, ...whole])
}

/** Without `text`, the start of the first input, they are those of `initial` alone, and no handler is called. */
export const constantsOf = (plan: Plan, options?: SourceOptions, text?: Uint8Array): Constants => {
  const found = new Set(leavesOf(nodeOf(plan.machine)).flatMap(({ initial }) => initial.objects))
  const initial = [...found]
  if (options === undefined || text === undefined) return new Constants(initial)
  const [first, second] = [objectsOfRun(plan, options, text), objectsOfRun(plan, options, text)]
  for (const object of first) if (second.has(object)) walk(object, Infinity, adding(found))
  return new Constants(initial, [...found].slice(initial.length), text)
}
