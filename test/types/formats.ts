import * as Schema from "effect/Schema"
import { Field, Format } from "linemill"
import { expectTypeOf } from "vitest"
import { type Action, input } from "./shop.ts"

declare const actionOf: <A>(format: Format.Format<A>) => A

expectTypeOf<Format.Action<typeof input>>().toEqualTypeOf<Action>()
expectTypeOf(actionOf(Format.csv(input, { tag: "op" }))).toEqualTypeOf<Action>()
expectTypeOf(actionOf(Format.sequence(Format.header("n"), Format.counted(input, { by: "n" })))).toEqualTypeOf<Action>()

const row = Format.line("Row", {
  id: Field.bigint(),
  side: Field.choice("buy", "sell"),
  at: Field.optional(Field.timestamp()),
  tags: Field.array(Field.struct({ on: Field.boolean() }))
})
expectTypeOf(actionOf(Format.jsonl(row))).toEqualTypeOf<{
  readonly _tag: "Row"
  readonly id: bigint
  readonly side: "buy" | "sell"
  readonly at: number | undefined
  readonly tags: ReadonlyArray<{ readonly on: boolean }>
}>()

const point = Schema.Struct({ x: Schema.Number })
expectTypeOf(actionOf(Format.jsonlSchema(point, "Point"))._tag).toEqualTypeOf<"Point">()
// @ts-expect-error a schema without a _tag needs one given
Format.jsonlSchema(point)

// @ts-expect-error a field is made by a call
Format.line("Row", { id: Field.int })
// @ts-expect-error a syntax takes lines, not a document
Format.csv(Format.counted(input))
// @ts-expect-error the action lacks its amount
Format.toText(input, [{ _tag: "Add", item: "tea" }])
// @ts-expect-error the value is not the field's
Field.print(Field.int(), "1")

const stock = Format.line("Stock", "stock", { id: Field.int() })
Format.csv(stock, { tag: "op", columns: { op: "Operation", id: 2 } })
Format.csv<Format.Action<typeof stock>>(stock, { tag: "op" })
// @ts-expect-error no field has that name
Format.csv(stock, { tag: "op", columns: { di: 2 } })
// @ts-expect-error every field needs a column
Format.fixedWidth(stock, { tag: "op", columns: { op: 5 } })
