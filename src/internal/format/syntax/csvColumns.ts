/** Which column holds each field: in a header that is read, and in one that is printed. */
import { listed } from "../../text/escape.ts"
import { checkOptions } from "../../text/options.ts"
import { impossible } from "../field/shape.ts"
import { lowerCase } from "../field/text.ts"
import type { Column, Columns } from "./tableOptions.ts"

/** One column that a field needs. It has either names or an index. */
export interface Wanted {
  readonly field: string
  readonly names: ReadonlyArray<string>
  readonly nth?: number
  readonly index?: number
}

export const MOST_COLUMNS = 1 << 16

/** The form in which names are compared. A spreadsheet's header cells often have line breaks in them. */
export const columnKey = (name: string): string => lowerCase(name.trim().replace(/\s+/g, " "))

const isOrdinal = (value: number): boolean => Number.isInteger(value) && value >= 1 && value <= MOST_COLUMNS

const wantedBy = (field: string, column: Column): Wanted => {
  if (typeof column === "string") return { field, names: [column] }
  if (typeof column === "number" && isOrdinal(column)) return { field, names: [], index: column - 1 }
  if (Array.isArray(column)) {
    if (column.length > 0 && column.every((name) => typeof name === "string")) return { field, names: column }
  } else if (typeof column === "object") {
    const { name, nth } = checkOptions(`The column of ${field}`, column as Extract<Column, { nth: number }>, [
      "name",
      "nth"
    ])
    if (typeof name === "string" && isOrdinal(nth)) return { field, names: [name], nth }
  }
  return impossible(`the column of ${field} must be a name, some names, a position from 1, { name, nth } or { join }`)
}

export const wantedColumns = (field: string, columns: Columns): Array<Wanted> => {
  if (typeof columns !== "object" || columns === null || !("join" in columns) || Array.isArray(columns)) {
    return [wantedBy(field, columns as Column)]
  }
  const { join } = checkOptions(`The column of ${field}`, columns as { join: ReadonlyArray<Column> }, ["join"])
  if (!Array.isArray(join) || join.length !== 2) impossible(`${field} must join two columns`)
  return join.map((column) => wantedBy(field, column))
}

/** Equal for two fields that are printed in one column. */
export const identity = ({ index, names, nth = 1 }: Wanted): string =>
  index === undefined ? `${nth} ${columnKey(names[0]!)}` : String(index)

export const columnWording = ({ index, names, nth }: Wanted): string => {
  if (index !== undefined) return `number ${index + 1}`
  const quoted = names.map((name) => JSON.stringify(name))
  return listed(quoted, "or") + (nth === undefined ? "" : ` (number ${nth} of that name)`)
}

/** The indexes of the columns under each key. */
export type ByKey = ReadonlyMap<string, ReadonlyArray<number>>

export const byKey = (keys: ReadonlyArray<string>): ByKey => {
  const indexes = new Map<string, Array<number>>()
  keys.forEach((key, index) => (indexes.get(key) ?? indexes.set(key, []).get(key)!).push(index))
  return indexes
}

/** The columns that could be the wanted one, under the first way of naming them that gives any. */
export const matches = ({ index, names, nth }: Wanted, namings: ReadonlyArray<ByKey>, width: number): Array<number> => {
  if (index !== undefined) return index < width ? [index] : []
  const keys = [...new Set(names.map(columnKey))]
  for (const naming of namings) {
    const all = keys.flatMap((key) => naming.get(key) ?? []).sort((a, b) => a - b)
    const found = nth === undefined ? all : all.slice(nth - 1, nth)
    if (found.length > 0) return found
  }
  return []
}

/** A header under which every wanted column is found, and the index of each. */
export const layOut = (wanted: ReadonlyArray<Wanted>): { names: Array<string>; columns: Array<number> } => {
  const names: Array<string | undefined> = []
  const taken = new Set(wanted.flatMap((own) => own.names.map(columnKey)))
  for (const { field, index } of wanted) {
    if (index !== undefined) names[index] ??= taken.has(columnKey(field)) ? `column ${index + 1}` : field
  }
  const placed = new Map<string, Array<number>>()
  let free = 0
  const columns = wanted.map(({ index, names: [name], nth = 1 }) => {
    if (index !== undefined) return index
    const key = columnKey(name!)
    const alike = placed.get(key) ?? placed.set(key, []).get(key)!
    while (alike.length < nth) {
      while (names[free] !== undefined) free++
      names[free] = name
      alike.push(free)
    }
    return alike[nth - 1]!
  })
  return { names: Array.from(names, (name) => name ?? ""), columns }
}
