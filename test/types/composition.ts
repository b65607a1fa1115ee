import { Field, Format, Machine } from "linemill"
import { expectTypeOf } from "vitest"
import { type Action, type Add, machine, type Output, type Reason, type Total } from "./shop.ts"

const totals = Machine.filterOutputs(machine, (output) => output._tag === "Total")
expectTypeOf<Machine.Output<typeof totals>>().toEqualTypeOf<Total>()

const sums = Machine.mapOutputs(totals, ({ sum }) => sum)
const capped = Machine.fromStep({
  initial: "",
  step: (text, sum: number) => (sum > 9 ? Machine.reject({ _tag: "Over" }) : Machine.emit(text, sum > 0))
})
expectTypeOf(Machine.andThen(sums, capped)).toEqualTypeOf<
  Machine.Machine<readonly [number, string], Action, boolean, Reason | { readonly _tag: "Over" }>
>()
// @ts-expect-error the second machine takes numbers
Machine.andThen(machine, capped)

// A second stage written in place learns its action from the first.
Machine.andThen(totals, Machine.fromStep({ initial: 0, step: (_, total) => Machine.next((total satisfies Total).sum) }))

const both = Machine.all({ machine, sums })
expectTypeOf<Machine.Action<typeof both>>().toEqualTypeOf<Action>()
expectTypeOf<Machine.Reason<typeof both>>().toEqualTypeOf<Reason>()
expectTypeOf<Machine.Output<typeof both>>().toEqualTypeOf<
  { readonly _tag: "machine"; readonly value: Output } | { readonly _tag: "sums"; readonly value: number }
>()

const adder = Machine.make(Format.line("Add", { amount: Field.int() }), {
  initial: 0,
  on: { Add: (sum, { amount }) => Machine.next(sum + amount) }
})
const widened = Machine.filterActions(adder, (action: Action): action is Add => action._tag === "Add")
expectTypeOf<Machine.Action<typeof widened>>().toEqualTypeOf<Action>()
// @ts-expect-error the guard lets through what the machine does not take
Machine.filterActions(adder, (action: Action) => action._tag === "Show")

const fromNumbers = Machine.mapActions(adder, (amount: number) => ({ _tag: "Add", amount }))
expectTypeOf<Machine.Action<typeof fromNumbers>>().toEqualTypeOf<number>()
