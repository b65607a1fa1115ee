/** `linemill list` and `linemill describe`. */
import { Format, type Pipeline } from "../index.ts"
import { keyedOf } from "../internal/machine/types.ts"
import { bundled } from "./bundled.ts"

export const list = (): string => {
  const width = Math.max(...bundled.map(({ name }) => name.length))
  return bundled.map(({ description, name }) => `${name.padEnd(width)}  ${description}\n`).join("")
}

export const describe = ({ description, input, machine, name, output }: Pipeline.Any): string =>
  [
    description === undefined ? name : `${name}: ${description}`,
    `Input: ${Format.describe(input)}`,
    ...(keyedOf(machine) ? [`Keyed by ${keyedOf(machine)?.key}.`] : []),
    ...(output ? [`Output: ${Format.describe(output)}`] : [])
  ].join("\n\n") + "\n"
