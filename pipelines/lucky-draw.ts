import { Field, Format, Machine, Pipeline, SortedMap } from "linemill"

const employee = Field.word({ foldCase: "upper", pattern: /PAT\d{6}/, expected: "PAT and six digits" })
const ticket = Field.int()

const input = Format.sequence(
  Format.counted(Format.line("Issue", { employee, ticket })),
  Format.counted(
    Format.oneOf(
      Format.line("DrawFrom", "1", { ticket }),
      Format.line("ListWins", "2", { employee: Field.word({ foldCase: "upper" }) }),
      Format.line("Draw", "3", { ticket })
    )
  )
)

interface Ticket {
  readonly holder: string
  /** Its place in the order of issue. */
  readonly issued: number
  readonly won: boolean
}

/** One employee's tickets that have won, by their place in the order of issue. */
type Wins = SortedMap.SortedMap<number, number>

export interface Lottery {
  readonly tickets: SortedMap.SortedMap<number, Ticket>
  readonly wins: SortedMap.SortedMap<string, Wins>
}

const noWins: Wins = SortedMap.empty()
const initial: Lottery = { tickets: SortedMap.empty(), wins: SortedMap.empty() }

const win = (
  lottery: Lottery,
  ticket: number,
  { holder, issued, won }: Ticket
): Machine.Step<Lottery, string, never> => {
  if (won) return Machine.emit(lottery, holder)
  const tickets = SortedMap.set(lottery.tickets, ticket, { holder, issued, won: true })
  const wins = SortedMap.update(lottery.wins, holder, (own = noWins) => SortedMap.set(own, issued, ticket))
  return Machine.emit({ tickets, wins }, holder)
}

const machine = Machine.make(input, {
  initial,
  on: {
    Issue: ({ tickets, wins }, { employee, ticket }) => {
      if (SortedMap.has(tickets, ticket)) return Machine.reject({ _tag: "DuplicateTicket", ticket })
      return Machine.next({
        tickets: SortedMap.set(tickets, ticket, { holder: employee, issued: SortedMap.size(tickets), won: false }),
        wins: SortedMap.set(wins, employee, noWins)
      })
    },

    DrawFrom: (lottery, { ticket }) => {
      const found = SortedMap.ceiling(lottery.tickets, ticket)
      return found === undefined ? Machine.emit(lottery, "ERROR") : win(lottery, found[0], found[1])
    },

    Draw: (lottery, { ticket }) => {
      const found = SortedMap.get(lottery.tickets, ticket)
      return found === undefined ? Machine.emit(lottery, "ERROR") : win(lottery, ticket, found)
    },

    ListWins: (lottery, { employee }) => {
      const own = SortedMap.get(lottery.wins, employee)
      return Machine.emit(lottery, own === undefined ? "ERROR" : [...SortedMap.values(own)].join(" "))
    }
  }
})

export default Pipeline.make({
  name: "lucky-draw",
  description: "Draws among employees' numbered tickets",
  version: 3,
  input,
  machine
})
