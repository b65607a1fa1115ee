import { cached } from "../field/cached.ts"
import type { Fields, Scalar, Shape } from "../field/shape.ts"
import type { Read } from "../../text/Text.ts"
import type { Line } from "./Syntax.ts"

/** Each cache has its own table, and its own code for V8 to optimise. Hundreds would cost far more than they save. */
const MOST_CACHES = 16

/**
 * The same lines, with a cache before the first few fields that ask for one. A field that is used twice has one, and
 * later fields share the last that was made for their like. No field that asks for a cache needs a file's memory.
 */
const addCaches = (lines: ReadonlyArray<Line>): Array<Line> => {
  const own = new Map<Scalar, Scalar["reader"]>()
  const alike = new Map<string | undefined, Scalar["reader"]>()
  const inScalar = (scalar: Scalar): Scalar => {
    const { cacheBits, cacheKey } = scalar
    if (cacheBits !== undefined && !own.has(scalar) && own.size < MOST_CACHES) {
      const reads: Record<string, Read> = {}
      own.set(scalar, (notation) => (reads[notation] ??= cached(scalar.reader(notation), cacheBits)))
      if (cacheKey !== undefined) alike.set(cacheKey, own.get(scalar)!)
    }
    const reader = own.get(scalar) ?? alike.get(cacheKey)
    return reader === undefined ? scalar : { ...scalar, reader }
  }
  const inShape = (shape: Shape): Shape => {
    if (shape.kind === "scalar") return inScalar(shape)
    if (shape.kind === "struct") return { ...shape, fields: inFields(shape.fields) }
    return shape.kind === "list" ? { ...shape, item: inScalar(shape.item) } : { ...shape, item: inShape(shape.item) }
  }
  const inFields = (fields: Fields): Fields => fields.map(([name, shape]) => [name, inShape(shape)])
  return lines.map((line) => ({ ...line, fields: inFields(line.fields) }))
}

const made = new WeakMap<ReadonlyArray<Line>, Array<Line>>()

/** Made once for some lines, as a table is compiled again for each order of columns that its files have. */
export const withCaches = (lines: ReadonlyArray<Line>): Array<Line> =>
  made.get(lines) ?? made.set(lines, addCaches(lines)).get(lines)!
