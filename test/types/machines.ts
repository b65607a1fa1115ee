import { Field, Format, Machine, Pipeline, type SortedMap } from "linemill"
import { given } from "linemill/testing"
import { expectTypeOf } from "vitest"
import { type Action, input, machine, type Output, type Reason } from "./shop.ts"

expectTypeOf(machine).toEqualTypeOf<Machine.Machine<number, Action, Output, Reason>>()

const on = { Add: (sum: number) => Machine.next(sum), Show: (sum: number) => Machine.next(sum) }
expectTypeOf(Machine.make(input, { initial: 0, on })).toEqualTypeOf<Machine.Machine<number, Action, never, never>>()

// @ts-expect-error Show has no handler
Machine.make(input, { initial: 0, on: { Add: on.Add } })
// @ts-expect-error no action is tagged Shwo
Machine.make(input, { initial: 0, on: { ...on, Shwo: on.Show } })
// @ts-expect-error a handler returns a step, not a state
Machine.make(input, { initial: 0, on: { ...on, Add: (sum) => sum } })
// @ts-expect-error the state is a number
Machine.make(input, { initial: 0, on: { ...on, Add: () => Machine.next("one") } })
// @ts-expect-error handlers are synchronous
Machine.make(input, { initial: 0, on: { ...on, Add: async (sum) => Machine.next(sum) } })
// @ts-expect-error Show has no amount
Machine.make(input, { initial: 0, on: { ...on, Show: (_, { amount }) => Machine.next(amount) } })
// @ts-expect-error a string is one output, not several
Machine.make(input, { initial: 0, on, finish: (sum) => `${sum}` })
// @ts-expect-error likewise
Machine.emitAll(0, "text")
// @ts-expect-error a reason is tagged
Machine.reject("no")

// A state can be a union, and tags stay literal through `map` and generators.
type Door = { readonly _tag: "Shut" } | { readonly _tag: "Open"; readonly items: ReadonlyArray<string> }
const door = Machine.make(input, {
  initial: Machine.state<Door>({ _tag: "Shut" }),
  on: {
    Add: (_, { item }) => Machine.next({ _tag: "Open", items: [item] }),
    Show: (state) =>
      Machine.emitAll(
        { _tag: "Shut" },
        (state._tag === "Open" ? state.items : []).map((item) => ({ _tag: "Item", item }))
      )
  },
  *finish() {
    yield { _tag: "End" }
  }
})
expectTypeOf<Machine.State<typeof door>>().toEqualTypeOf<Door>()
expectTypeOf<Machine.Output<typeof door>["_tag"]>().toEqualTypeOf<"Item" | "End">()

const keyed = Machine.keyed(input, {
  key: "item",
  initial: 0,
  on,
  finish: (_, item) => [item].map(() => ({ _tag: "Key" }))
})
expectTypeOf<Machine.State<typeof keyed>>().toEqualTypeOf<SortedMap.SortedMap<string, number>>()
expectTypeOf<Machine.Output<typeof keyed>["_tag"]>().toEqualTypeOf<"Key">()
// @ts-expect-error not every action has an amount
Machine.keyed(input, { key: "amount", initial: 0, on })

const total = Format.line("Total", "total", { sum: Field.int() })
const end = Format.line("End", "end", {})
Pipeline.make({ name: "shop", input, machine, output: Format.oneOf(total, end) })
// @ts-expect-error the format cannot print End
Pipeline.make({ name: "shop", input, machine, output: total })
Pipeline.make({
  name: "shop",
  input,
  machine,
  // @ts-expect-error the sum is not a word
  output: Format.oneOf(Format.line("Total", "t", { sum: Field.word() }), end)
})
// @ts-expect-error the machine does not take this format's actions
Pipeline.make({ name: "shop", input: total, machine })

const shown = given(machine).when({ _tag: "Show", item: "tea" })
shown.thenRejects("Empty")
// @ts-expect-error the machine has no such reason
shown.thenRejects("Full")
// @ts-expect-error nor such an output
shown.thenEmits(1)

// Handlers without parameters keep their literals too.
Machine.make(input, {
  initial: Machine.state<{ mode: "on" | "off"; seen: Array<string> } | "idle">("idle"),
  on: { Add: () => Machine.next({ mode: "on", seen: [] }), Show: () => Machine.emit("idle", 1) }
})
export const unchanged = <S>(state: S): Machine.Step<S, never, never> => Machine.next(state)

// The action's type may be named by the key alone, or by the step alone.
type Sale = { readonly shop: string; readonly n: number }
const byFunction = [
  Machine.fromStep({ key: (sale: Sale) => sale.shop, initial: 0, step: (sum, { n }) => Machine.next(sum + n) }),
  Machine.fromStep({ key: (sale: Sale) => sale.shop, initial: 0, step: (sum: number, { n }) => Machine.next(sum + n) }),
  Machine.fromStep({ key: (sale: Sale) => sale.shop, initial: 0, step: (sum, { n }: Sale) => Machine.next(sum + n) }),
  Machine.fromStep({ key: "shop", initial: 0, step: (sum, { n }: Sale) => Machine.next(sum + n) }),
  Machine.fromStep({ key: ["shop", "n"], initial: 0, step: (sum, { n }: Sale) => Machine.next(sum + n) }),
  Machine.fromStep({ key: "shop", time: "n", initial: 0, step: (sum, { n }: Sale) => Machine.next(sum + n) }),
  Machine.fromStep({
    key: "shop",
    time: (sale: Sale) => sale.n,
    initial: 0,
    step: (sum, { n }: Sale) => Machine.next(sum + n)
  })
] as const
expectTypeOf<Machine.Action<(typeof byFunction)[number]>>().toEqualTypeOf<Sale>()
expectTypeOf<Machine.State<(typeof byFunction)[0 | 3]>>().toEqualTypeOf<SortedMap.SortedMap<string, number>>()
expectTypeOf<Machine.State<(typeof byFunction)[5 | 6]>["clock"]>().toEqualTypeOf<number>()
// @ts-expect-error a sale has no such property
Machine.fromStep({ key: "shoe", initial: 0, step: (sum, { n }: Sale) => Machine.next(sum + n) })
Machine.fromStep({ initial: 0, step: (sum, { n }: Sale) => Machine.next(sum + n), key: ({ shop }) => shop })

// One kind of line prints a record without a tag.
const untagged = Machine.make(input, {
  initial: 0,
  on: { Add: (sum) => Machine.emit(sum, { sum }), Show: Machine.next }
})
Pipeline.make({ name: "shop", input, machine: untagged, output: total })
// @ts-expect-error it could be either kind
Pipeline.make({ name: "shop", input, machine: untagged, output: Format.oneOf(total, end) })
// @ts-expect-error it has no count
Pipeline.make({ name: "shop", input, machine: untagged, output: Format.line("Count", { count: Field.int() }) })
Machine.fromStep({
  key: ({ shop }) => shop,
  time: ({ n }) => n,
  initial: 0,
  step: (sum: number, { n }: Sale) => Machine.next(sum + n)
})
