/** A pipeline as one run has it, with its machine made from the parameters and tables. */
import type { Document } from "../format/document.ts"
import { toMillis } from "../format/field/duration.ts"
import { selecting } from "../machine/select.ts"
import { type AnyMachine, nodeOf } from "../machine/tree.ts"
import type { Ordering } from "../read/merge/OrderedFile.ts"
import { messageOf, PipelineThrew } from "../diagnostic/errors.ts"
import type { Settings } from "./params.ts"
import type { AnyRunnable, Common } from "./pipeline.ts"

/** The name of an input that has none of its own. */
export const SOLE = "input"

export interface Input {
  readonly name: string
  readonly document: Document
}

export interface Plan extends Common<any, unknown> {
  readonly inputs: ReadonlyArray<Input>
  readonly order: Ordering | undefined
  readonly machine: AnyMachine
  /** What a resume must match: the text of each parameter, and the hash of each table. */
  readonly params: Readonly<Record<string, string>>
  readonly tables: Readonly<Record<string, string>>
}

export interface LoadedTable {
  readonly name: string
  readonly rows: unknown
  readonly sha256: string
}

export const inputsOf = ({ input, inputs }: AnyRunnable): Array<Input> =>
  Object.entries(inputs ?? { [SOLE]: input! }).map(([name, { document }]) => ({ name, document }))

/** The names that files can be given under: the inputs, and then the tables. */
export const namesOf = (pipeline: AnyRunnable): Array<string> => [
  ...inputsOf(pipeline).map(({ name }) => name),
  ...Object.keys(pipeline.tables ?? {})
]

/** Whether its files are just one run of bytes, which need no names and no merging. */
export const isSequential = (pipeline: AnyRunnable): boolean =>
  pipeline.order === undefined && namesOf(pipeline).length === 1

const machineOf = ({ machine, name }: AnyRunnable, given: object): AnyMachine => {
  if (typeof machine !== "function") return machine
  try {
    const made = machine(given)
    nodeOf(made, "what a pipeline's machine function gives")
    return made
  } catch (error) {
    throw Object.assign(new PipelineThrew(error, name), {
      message: `the pipeline threw while making its machine: ${messageOf(error)}`
    })
  }
}

export const planOf = (pipeline: AnyRunnable, settings: Settings, tables: ReadonlyArray<LoadedTable> = []): Plan => {
  const { order } = pipeline
  const rows = Object.fromEntries(tables.map(({ name, rows }) => [name, rows]))
  return {
    ...pipeline,
    inputs: inputsOf(pipeline),
    order: order && { timeOf: selecting(order.by), lateness: toMillis(order.lateness ?? 0, "order.lateness") },
    machine: machineOf(pipeline, { ...settings.values, ...rows }),
    params: settings.texts,
    tables: Object.fromEntries(tables.map(({ name, sha256 }) => [name, sha256]))
  }
}
