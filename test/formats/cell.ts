// One cell of a CSV file, read by one field.
import { Field, Format } from "linemill"
import { fault, parse } from "./read.ts"

export const table = <A>(field: Field.Field<A>) => Format.csv(Format.line("Row", { x: field, y: Field.int() }))

const file = (text: string, separator: string) => `x${separator}y\n"${text}"${separator}1\n`

export const cell = <A>(field: Field.Field<A>, text: string, separator = ",") =>
  parse(table(field), file(text, separator))[0]!.x

export const refusal = (field: Field.Field<unknown>, text: string, separator = ",") =>
  fault(table(field), file(text, separator)).message
