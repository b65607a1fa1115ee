import { cached } from "../field/cached.ts"
import type { Fields, Scalar, Shape } from "../field/shape.ts"
import type { Line } from "./Syntax.ts"

/** Each cache has its own table, and its own code for V8 to optimise. Hundreds would cost far more than they save. */
const MOST_CACHES = 16

/** The same lines, with a cache before the first few fields that ask for one. A field that is used twice has one. */
export const withCaches = (lines: ReadonlyArray<Line>): Array<Line> => {
  const given = new Map<Scalar, Scalar>()
  const inScalar = (scalar: Scalar): Scalar => {
    const { cacheBits } = scalar
    if (cacheBits !== undefined && !given.has(scalar) && given.size < MOST_CACHES) {
      // No field that asks for a cache reads a decimal mark.
      const read = cached(scalar.reader("point"), cacheBits)
      given.set(scalar, { ...scalar, reader: () => read })
    }
    return given.get(scalar) ?? scalar
  }
  const inShape = (shape: Shape): Shape => {
    if (shape.kind === "scalar") return inScalar(shape)
    if (shape.kind === "struct") return { ...shape, fields: inFields(shape.fields) }
    return shape.kind === "list" ? { ...shape, item: inScalar(shape.item) } : { ...shape, item: inShape(shape.item) }
  }
  const inFields = (fields: Fields): Fields => fields.map(([name, shape]) => [name, inShape(shape)])
  return lines.map((line) => ({ ...line, fields: inFields(line.fields) }))
}
