import { Field, Format, Machine, Pipeline, SortedMap } from "linemill"

const name = Field.word({ foldCase: true })
const ticket = Field.int({ min: 1 })

const input = Format.counted(
  Format.oneOf(
    Format.line("Arrive", "A", { name, ticket }),
    Format.line("AskName", "N", { ticket }),
    Format.line("AskTicket", "T", { name })
  )
)

const machine = Machine.make(input, {
  initial: { names: SortedMap.empty<number, string>(), tickets: SortedMap.empty<string, number>() },
  on: {
    Arrive: (desk, { name, ticket }) => {
      const holder = SortedMap.get(desk.names, ticket)
      if (holder === name) return Machine.next(desk)
      if (holder !== undefined) return Machine.reject({ _tag: "TicketTaken", ticket, holder })
      const held = SortedMap.get(desk.tickets, name)
      if (held !== undefined) return Machine.reject({ _tag: "AlreadyHasTicket", name, ticket: held })
      return Machine.next({
        names: SortedMap.set(desk.names, ticket, name),
        tickets: SortedMap.set(desk.tickets, name, ticket)
      })
    },

    AskName: (desk, { ticket }) => {
      const name = SortedMap.get(desk.names, ticket)
      return name === undefined ? Machine.reject({ _tag: "UnknownTicket", ticket }) : Machine.emit(desk, name)
    },

    AskTicket: (desk, { name }) => {
      const ticket = SortedMap.get(desk.tickets, name)
      return ticket === undefined ? Machine.reject({ _tag: "UnknownDuck", name }) : Machine.emit(desk, ticket)
    }
  }
})

export default Pipeline.make({
  name: "bureaucracy",
  description: "Ducks and their tickets at a reception desk",
  version: 1,
  input,
  machine
})
