/** Checks what a user defines. The command loads a file without checking its types. */
import { checkDocument, type Document } from "../format/document.ts"
import { toMillis } from "../format/field/duration.ts"
import { type Shape, toFields } from "../format/field/shape.ts"
import type { Line } from "../format/syntax/Syntax.ts"
import type { Format } from "../format/types.ts"
import { checkSelector } from "../machine/select.ts"
import { nodeOf } from "../machine/tree.ts"
import { checkOptions } from "../text/options.ts"
import { scalarOf } from "./params.ts"
import { type AnyRunnable, outputSyntax } from "./pipeline.ts"
import { inputsOf, type Input } from "./plan.ts"

/** `_tag` is among them so that one pipeline can be spread into another. */
const DEFINITION = [
  "name",
  "description",
  "version",
  "input",
  "inputs",
  "params",
  "tables",
  "order",
  "machine",
  "output",
  "stateSchema",
  "upgrade",
  "_tag"
] as const

/** It stands before the `=` of a flag. JavaScript would move a numeric one to the front. */
export const NAME = /^\p{L}[\p{L}\p{N}_-]*$/u

const fail = (message: string): never => {
  throw new TypeError(message)
}

const checkFormat = (use: string, format: Format<unknown> | undefined): Document =>
  checkDocument(format?.document ?? fail(`${use} must be a Format`))

const linesOf = (document: Document): Array<Line> =>
  document.flatMap(({ silent, syntax }) => (silent ? [] : syntax.lines))

const checkNames = (kinds: string, names: ReadonlyArray<string>): void => {
  for (const [index, name] of names.entries()) {
    if (!NAME.test(name)) fail(`the name "${name}" must be a letter, and then letters, digits, _ or -`)
    if (names.indexOf(name) < index) fail(`"${name}" names both ${kinds}`)
  }
}

const checkTags = (inputs: ReadonlyArray<Input>): void => {
  const givers = new Map<string, string>()
  for (const { document, name } of inputs) {
    const described = document.flatMap(({ syntax }) => syntax.described?.tag ?? [])
    for (const tag of new Set([...described, ...linesOf(document).map(({ tag }) => tag)])) {
      if (givers.has(tag))
        fail(
          `the inputs ${givers.get(tag)} and ${name} both give ${tag}, so a machine could not tell them apart. Give each its own tag, or give one input all their files`
        )
      givers.set(tag, name)
    }
  }
}

/** A user's own field may give anything. */
const isNumber = (shape: Shape): boolean => {
  if (shape.kind === "optional") return shape.default !== undefined && isNumber(shape.item)
  if (shape.kind !== "scalar") return false
  const { name, precision = "milliseconds" } = shape.spec
  return !["bigint", "word", "text", "rest", "boolean"].includes(name) && precision === "milliseconds"
}

const checkOrder = (order: NonNullable<AnyRunnable["order"]>, lines: ReadonlyArray<Line>): void => {
  const { by, lateness = 0 } = checkOptions("order", order, ["by", "lateness"])
  toMillis(lateness, "order.lateness")
  if (typeof by === "function") return
  if (typeof by !== "string") fail("order.by must name a field, or be a function of the action")
  checkSelector("order.by", by, lines)
  const unfit = lines.find(({ fields }) => !fields.some(([name, shape]) => name === by && isNumber(shape)))
  if (unfit) fail(`order.by is "${by}", which is not always a number in ${unfit.tag}. Give a function that makes one`)
}

/** The caller states the exact types. */
export const define = (definition: object): any => {
  const pipeline: AnyRunnable = { ...checkOptions<any>("Pipeline.make", definition, DEFINITION), _tag: "Pipeline" }
  const { input, inputs, machine, order, output, params = {}, tables = {} } = pipeline
  if (typeof pipeline.name !== "string") fail("a pipeline needs a name")
  if (inputs === undefined) checkFormat("a pipeline's input", input)
  else if (input !== undefined) fail("a pipeline has input or inputs, and not both")
  else if (Object.keys(inputs).length === 0 || ("document" in inputs && Array.isArray(inputs["document"])))
    fail("inputs must give a Format for each name, as in { ledger, processor }")
  for (const [name, format] of Object.entries(inputs ?? {})) checkFormat(`the input ${name}`, format)
  for (const [name, table] of Object.entries(tables)) {
    const { format, key } = checkOptions(`the table ${name}`, table, ["format", "key"])
    checkSelector(`the key of ${name}`, key, linesOf(checkFormat(`the format of the table ${name}`, format)))
  }
  for (const [name, shape] of toFields(params))
    if (!scalarOf(shape)) fail(`the parameter ${name} must be one value, or a list of them`)

  const all = inputsOf(pipeline)
  const given = [...Object.keys(params), ...Object.keys(tables)]
  checkNames("an input and a table", [...all.map(({ name }) => name), ...Object.keys(tables)])
  checkNames("a parameter and a table", given)
  checkTags(all)
  if (order !== undefined) checkOrder(order, linesOf(all.flatMap(({ document }) => document)))
  outputSyntax(output)
  if (typeof machine === "function" && given.length > 0) return pipeline
  const made = typeof machine === "function" ? machine({}) : machine
  nodeOf(made, "a pipeline's machine")
  return { ...pipeline, machine: made }
}
