// Describes a text and runs what was written, in this process.
import { Effect } from "effect"
import * as linemill from "linemill"
import { describe } from "../../src/cli/infer/describe.ts"
import { render } from "../../src/cli/infer/render.ts"
import { scanning } from "../../src/cli/infer/survey.ts"
import { reader } from "../formats/read.ts"

export const SAVED = Date.UTC(2027, 0, 4)

/** With `sampled`, only that many lines are the sample. */
export const inferred = (text: string, { name = "file", pipeline = "test", sampled = Infinity } = {}) => {
  const sample = sampled === Infinity ? text : `${text.split("\n", sampled).join("\n")}\n`
  const input = { sample, isWhole: sample === text, name, saved: SAVED }
  const description = Effect.runSync(describe({ ...input, scanSample: scanning(sample), scanFile: scanning(text) }))
  const source = render(pipeline, name, undefined, description)
  const body = source
    .replace(/^import (.*) from "linemill"$/m, "const $1 = linemill")
    .replace(/^export const/m, "const")
    .replace(/^export default/m, "return")
  // oxlint-disable-next-line typescript/no-implied-eval
  const { input: format, machine, output } = new Function("linemill", body)(linemill)
  const { actions, diagnostics } = reader(format)(Buffer.from(text))
  const { outputs } = linemill.Machine.run(machine, actions)
  const printed = output
    ? linemill.Format.toText(output, outputs as never)
    : outputs.map((own) => `${JSON.stringify(own)}\n`).join("")
  const lines = printed.split("\n").slice(0, -1)
  return { source, description, diagnostics, lines, records: lines.map((line) => JSON.parse(line)) }
}
