// The machine that the other files here ask about. None of them is run: the compiler is the test.
import { Field, Format, Machine, Pipeline } from "linemill"

const item = Field.word()

export const input = Format.oneOf(
  Format.line("Add", "add", { item, amount: Field.int() }),
  Format.line("Show", "show", { item })
)

export const machine = Machine.make(input, {
  initial: 0,
  on: {
    Add: (sum, { amount }) => (amount < 0 ? Machine.reject({ _tag: "Negative", amount }) : Machine.next(sum + amount)),
    Show: (sum) => (sum === 0 ? Machine.reject({ _tag: "Empty" }) : Machine.emit(sum, { _tag: "Total", sum }))
  },
  finish: () => [{ _tag: "End" }]
})

export const shop = Pipeline.make({ name: "shop", input, machine })

export type Add = { readonly _tag: "Add"; readonly item: string; readonly amount: number }
export type Action = Add | { readonly _tag: "Show"; readonly item: string }
export type Total = { readonly _tag: "Total"; readonly sum: number }
export type Output = Total | { readonly _tag: "End" }
export type Reason = { readonly _tag: "Negative"; readonly amount: number } | { readonly _tag: "Empty" }
