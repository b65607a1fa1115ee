// Who in Oregon, Idaho or California sells in category 10? An auction may come before its seller.
import { Format, Machine, Pipeline } from "linemill"
import { at, int, text } from "./events.ts"

const seller = { name: text, city: text, state: text }
const person = Format.csv(Format.line("Person", { id: int, ...seller, at }))
const auction = Format.csv(Format.line("Auction", { id: int, seller: int, category: int, at }))
const inputs = { person, auction }

type Person = Format.Action<typeof person>

const row = ({ city, name, state }: Person, id: number) => ({ _tag: "Row", name, city, state, id }) as const

const join = Machine.keyed(inputs, {
  key: (event) => (event._tag === "Person" ? event.id : event.seller),
  initial: Machine.state<{ known?: Person; waiting: ReadonlyArray<number> }>({ waiting: [] }),
  on: {
    Person: ({ waiting }, known) =>
      Machine.emitAll(
        { known, waiting: [] },
        waiting.map((id) => row(known, id))
      ),
    Auction: (state, { id }) =>
      state.known ? Machine.emit(state, row(state.known, id)) : Machine.next({ waiting: [...state.waiting, id] })
  }
})

const STATES = new Set(["OR", "ID", "CA"])

export default Pipeline.make({
  name: "q3",
  inputs,
  order: { by: "at" },
  machine: Machine.filterActions(join, (event) =>
    event._tag === "Person" ? STATES.has(event.state) : event.category === 10
  ),
  output: Format.csv(Format.line("Row", { ...seller, id: int }), { header: false })
})
