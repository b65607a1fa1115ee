/** `linemill list` and `linemill describe`. */
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import { Format, type Pipeline, SortedMap } from "../index.ts"
import { expected, print, settingsOf } from "../internal/execute/params.ts"
import type { Params } from "../internal/execute/pipeline.ts"
import { planOf } from "../internal/execute/plan.ts"
import { spellMillis, toMillis } from "../internal/format/field/duration.ts"
import { type AnyMachine, keyedOf, nodeOf, type Selector } from "../internal/machine/tree.ts"
import { escapeControls } from "../internal/text/escape.ts"
import { bundledNames, loadBundled } from "./bundled.ts"

export const list = async (): Promise<string> => {
  const bundled = await Promise.all(bundledNames.map(loadBundled))
  const width = Math.max(...bundled.map(({ name }) => name.length))
  return bundled.map(({ description, name }) => `${name.padEnd(width)}  ${description}\n`).join("")
}

/** A machine that is made from parameters or tables is looked at with their defaults, where they have them. */
const sampleOf = (pipeline: Pipeline.Any): Option.Option<AnyMachine> =>
  Option.flatMap(Either.getRight(settingsOf(pipeline)), (settings) => {
    const tables = Object.keys(pipeline.tables ?? {}).map((name) => ({ name, rows: SortedMap.empty(), sha256: "" }))
    return Option.liftThrowable(() => planOf(pipeline, settings, tables).machine)()
  })

const keyText = (key: Selector): string => (typeof key === "function" ? "a computed key" : [key].flat().join(" and "))

const keying = (machine: AnyMachine): Array<string> => {
  const key = keyedOf(nodeOf(machine))?.key
  return key === undefined ? [] : [`Keyed by ${keyText(key)}.`]
}

const ordering = ({ by, lateness = 0 }: NonNullable<Pipeline.Any["order"]>): string =>
  `Files are merged by ${typeof by === "function" ? "a computed time" : by}, with a lateness of ${spellMillis(toMillis(lateness, "lateness"))}.`

const parameters = (params: Params): Array<string> => {
  const width = Math.max(...Object.keys(params).map((name) => name.length))
  const rows = Object.entries(params).map(([name, { shape }]) => {
    const absent =
      shape.kind !== "optional"
        ? "required"
        : shape.default === undefined
          ? "optional"
          : `by default ${print(shape, shape.default)}`
    return `\n  ${name.padEnd(width)}  ${escapeControls(`${expected(shape)}; ${absent}`)}`
  })
  return rows.length === 0 ? [] : [`Parameters:${rows.join("")}`]
}

export const describe = (pipeline: Pipeline.Any): string => {
  const { description, input, inputs = {}, name, order, output, params = {}, tables = {} } = pipeline
  return (
    [
      description === undefined ? name : `${name}: ${description}`,
      ...(input ? [`Input: ${Format.describe(input)}`] : []),
      ...Object.entries(inputs).map(([own, format]) => `Input ${own}: ${Format.describe(format)}`),
      ...Object.entries(tables).map(
        ([own, { format, key }]) => `Table ${own}, by ${keyText(key)}: ${Format.describe(format)}`
      ),
      ...parameters(params),
      ...(order ? [ordering(order)] : []),
      ...Option.toArray(sampleOf(pipeline)).flatMap(keying),
      ...(output ? [`Output: ${Format.describe(output)}`] : [])
    ].join("\n\n") + "\n"
  )
}
