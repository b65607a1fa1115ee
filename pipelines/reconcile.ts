import { Field, Format, Machine, Pipeline } from "linemill"

const HOUR = 3_600_000

const id = Field.text()
/** In hundredths. */
const amount = Field.decimal({ places: 2 })

const ledger = Format.csv(
  Format.line("Booked", {
    id,
    at: Field.timestamp("%d.%m.%Y %H:%M:%S", { zone: "Europe/Berlin" }),
    amount: Field.decimal({ places: 2, groupMark: "." })
  }),
  { separator: ";", columns: { id: "Payment ID", at: "Booked", amount: "Amount" } }
)

const processor = Format.ignore(
  Format.jsonl(Format.line("Settled", "settled", { id, at: Field.timestamp(), amount }), { tag: "type" }),
  { otherKinds: true }
)

const inputs = { ledger, processor }

const results = Format.csv(
  Format.line("Result", {
    id,
    status: Field.choice("matched", "different", "unsettled", "unbooked", "open"),
    at: Field.timestamp(),
    booked: Field.optional(amount),
    settled: Field.optional(amount)
  })
)

type Result = Format.Action<typeof results>

/** An open payment has the amount of one side. */
export type Payment = Pick<Result, "at" | "booked" | "settled">

const result = (id: string, status: Result["status"], { at, booked, settled }: Payment): Result => ({
  _tag: "Result",
  id,
  status,
  at,
  booked,
  settled
})

const close = (id: string, payment: Payment): Machine.Step<undefined, Result, never> =>
  Machine.emit(undefined, result(id, payment.booked === payment.settled ? "matched" : "different", payment))

export default Pipeline.make({
  name: "reconcile",
  description: "Matches a ledger's payments with a processor's, and flags those that stay unmatched",
  version: 1,
  inputs,
  params: { hours: Field.int({ min: 1, default: 48 }) },
  order: { by: "at", lateness: "5 minutes" },
  machine: ({ hours }) =>
    Machine.keyed(inputs, {
      key: "id",
      time: "at",
      initial: Machine.state<Payment | undefined>(undefined),
      on: {
        Booked: (open, { amount, at, id }) => {
          if (open === undefined) return Machine.next({ at, booked: amount, settled: undefined })
          if (open.booked !== undefined) return Machine.reject({ _tag: "Repeated", id })
          return close(id, { ...open, booked: amount })
        },
        Settled: (open, { amount, at, id }) => {
          if (open === undefined) return Machine.next({ at, booked: undefined, settled: amount })
          if (open.settled !== undefined) return Machine.reject({ _tag: "Repeated", id })
          return close(id, { ...open, settled: amount })
        }
      },
      deadline: (open) => open && open.at + hours * HOUR,
      onDeadline: (open, id) =>
        Machine.emitAll(
          undefined,
          open ? [result(id, open.booked === undefined ? "unbooked" : "unsettled", open)] : []
        ),
      drop: (open) => open === undefined,
      finish: (open, id) => (open ? [result(id, "open", open)] : [])
    }),
  output: results
})
