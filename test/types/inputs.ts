import { expectTypeOf } from "vitest"
import { Aggregate, Field, Format, Job, Machine, Pipeline, SortedMap, Source, Window } from "linemill"

const at = Field.timestamp()
const sales = Format.csv(Format.line("Sale", { at, shop: Field.text(), currency: Field.text(), amount: Field.int() }))
const closings = Format.jsonl(Format.line("Closed", { at, shop: Field.text() }))
const rates = Format.csv(Format.line("Rate", { currency: Field.text(), day: Field.date(), rate: Field.float() }))
const inputs = { sales, closings }
type Action = Format.Action<typeof sales> | Format.Action<typeof closings>

const counting = Machine.make(inputs, {
  initial: 0,
  on: { Sale: (sum, { amount }) => Machine.next(sum + amount), Closed: (sum, { shop }) => Machine.emit(sum, shop) }
})
expectTypeOf(counting).toEqualTypeOf<Machine.Machine<number, Action, string>>()
// @ts-expect-error Every input's actions need a handler.
Machine.make(inputs, { initial: 0, on: { Sale: (sum) => Machine.next(sum) } })

const pipeline = Pipeline.make({
  name: "takings",
  inputs,
  params: { least: Field.int({ default: 0 }), only: Field.optional(Field.text()) },
  tables: { rates: { format: rates, key: ["currency", "day"] } },
  order: { by: "at", lateness: "1 minute" },
  machine: ({ least, only, rates }) =>
    Machine.keyed(inputs, {
      key: "shop",
      initial: 0,
      on: {
        Sale: (sum, { amount, at, currency }) => {
          expectTypeOf([least, only] as const).toEqualTypeOf<readonly [number, string | undefined]>()
          const found = SortedMap.asOf(rates, [currency, at])
          return found ? Machine.next(sum + amount * found.rate) : Machine.reject({ _tag: "NoRate" })
        },
        Closed: (sum) => Machine.emit(0, sum)
      }
    })
})

const input = { sales: "a.csv", closings: ["b.jsonl", "c.jsonl"], rates: "rates.csv" }
Job.run(pipeline, {
  input,
  params: { least: 3 },
  rejects: { sales: "bad.csv" },
  onBadLines: ([first]) => {
    if (first?._tag === "Rejected") expectTypeOf(first.reason._tag).toEqualTypeOf<"NoRate" | "RepeatedKey">()
    throw new Error("only typed")
  }
})
// @ts-expect-error There is no such parameter.
Job.run(pipeline, { input, params: { most: 3 } })
// @ts-expect-error The table is missing.
Job.run(pipeline, { input: { sales: "a.csv", closings: "b.jsonl" } })

const text = { text: "" }
expectTypeOf(Pipeline.run(pipeline, { sales: text, closings: [text], rates: text })).toEqualTypeOf<
  Promise<Array<number>>
>()
Source.inputs({ sales: Source.file("a.csv"), closings: [Source.text("")] }).pipe(Pipeline.transform(pipeline))

// @ts-expect-error Not every action has an amount.
Pipeline.make({ name: "", inputs, order: { by: "amount" }, machine: counting })
Pipeline.make({ name: "", inputs, order: { by: (action) => action.at }, machine: counting })
// @ts-expect-error The rows have no such field.
Pipeline.make({ name: "", inputs, tables: { rates: { format: rates, key: "when" } }, machine: counting })
const salesOnly = Machine.make(sales, { initial: 0, on: { Sale: (sum) => Machine.next(sum) } })
// @ts-expect-error The machine must take the actions of all inputs.
Pipeline.make({ name: "", inputs, machine: salesOnly })

expectTypeOf(Pipeline.make({ name: "", input: sales, order: { by: "at" }, machine: salesOnly }).machine).toEqualTypeOf(
  salesOnly
)
Pipeline.make({
  name: "",
  inputs,
  params: { seconds: Field.int() },
  machine: ({ seconds }) =>
    Window.tumbling(inputs, { key: "shop", time: "at", size: seconds * 1000, aggregate: { all: Aggregate.count() } })
})

// An aggregate's function is given the actions of all inputs.
const takings = Aggregate.groupBy(inputs, {
  key: "shop",
  aggregate: { last: Aggregate.last((action) => (action._tag === "Sale" ? action.amount : undefined)) }
})
expectTypeOf<Machine.Output<typeof takings>["last"]>().toEqualTypeOf<number | undefined>()
