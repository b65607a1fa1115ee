/** `linemill list` and `linemill describe`. */
import { Format, type Pipeline } from "../index.ts"
import { keyedOf, nodeOf } from "../internal/machine/tree.ts"
import { bundledNames, loadBundled } from "./bundled.ts"

export const list = async (): Promise<string> => {
  const bundled = await Promise.all(bundledNames.map(loadBundled))
  const width = Math.max(...bundled.map(({ name }) => name.length))
  return bundled.map(({ description, name }) => `${name.padEnd(width)}  ${description}\n`).join("")
}

const keying = (machine: unknown): Array<string> => {
  const key = keyedOf(nodeOf(machine))?.key
  return key === undefined
    ? []
    : [`Keyed by ${typeof key === "function" ? "a computed key" : [key].flat().join(" and ")}.`]
}

export const describe = ({ description, input, machine, name, output }: Pipeline.Any): string =>
  [
    description === undefined ? name : `${name}: ${description}`,
    `Input: ${Format.describe(input)}`,
    ...keying(machine),
    ...(output ? [`Output: ${Format.describe(output)}`] : [])
  ].join("\n\n") + "\n"
