import { Field, Format, Machine, Pipeline, SortedMap } from "linemill"

const seat = Field.int({ min: 1, max: 20 })
const topping = Field.word({ foldCase: true })

const input = Format.counted(
  Format.oneOf(
    Format.line("Sit", "0", { seat, wishes: Field.counted(topping) }),
    Format.line("Plate", "1", { topping }),
    Format.line("Pay", "2", { seat })
  )
)

/** The outstanding wishes of each seat that has any. */
type Seats = SortedMap.SortedMap<number, ReadonlyArray<string>>

const wishing = (seats: Seats, seat: number, wishes: ReadonlyArray<string>): Seats =>
  wishes.length === 0 ? SortedMap.remove(seats, seat) : SortedMap.set(seats, seat, wishes)

const machine = Machine.make(input, {
  initial: SortedMap.empty<number, ReadonlyArray<string>>(),
  on: {
    Sit: (seats, { seat, wishes }) =>
      SortedMap.has(seats, seat)
        ? Machine.reject({ _tag: "SeatTaken", seat })
        : Machine.next(wishing(seats, seat, wishes)),

    Plate: (seats, { topping }) => {
      const taker = SortedMap.findFirst(seats, (wishes) => wishes.includes(topping))
      if (taker === undefined) return Machine.emit(seats, -1)
      const [seat, wishes] = taker
      return Machine.emit(wishing(seats, seat, wishes.toSpliced(wishes.indexOf(topping), 1)), seat)
    },

    Pay: (seats, { seat }) => Machine.next(SortedMap.remove(seats, seat))
  }
})

export default Pipeline.make({
  name: "sushi",
  description: "Which seat takes each plate from a conveyor belt",
  version: 3,
  input,
  machine
})
