import { Field, Format, Machine, Pipeline } from "linemill"

const seat = Field.int({ min: 1, max: 20 })
const topping = Field.word({ foldCase: true })

const input = Format.counted(
  Format.oneOf(
    Format.line("Sit", "0", { seat, wishes: Field.counted(topping) }),
    Format.line("Plate", "1", { topping }),
    Format.line("Pay", "2", { seat })
  )
)

/** Every outstanding wish, in order of seat. A seat's run from `ends[seat - 1]` up to `ends[seat]`. */
interface Counter {
  readonly wishes: ReadonlyArray<string>
  readonly ends: ReadonlyArray<number>
}

const initial: Counter = { wishes: [], ends: Array.from({ length: 21 }, () => 0) }

/** The counter after a change to the wishes of one seat. */
const changed = (before: Counter, seat: number, wishes: ReadonlyArray<string>): Counter => {
  const growth = wishes.length - before.wishes.length
  const ends = before.ends.slice()
  for (let later = seat; later < ends.length; later++) ends[later]! += growth
  return { wishes, ends }
}

const machine = Machine.make(input, {
  initial,
  on: {
    Sit: (counter, { seat, wishes: own }) => {
      const { ends, wishes } = counter
      const at = ends[seat]!
      if (at !== ends[seat - 1]) return Machine.reject({ _tag: "SeatTaken", seat })
      return Machine.next(changed(counter, seat, wishes.slice(0, at).concat(own, wishes.slice(at))))
    },

    Plate: (counter, { topping }) => {
      const at = counter.wishes.indexOf(topping)
      if (at < 0) return Machine.emit(counter, -1)
      const seat = counter.ends.findIndex((end) => end > at)
      return Machine.emit(changed(counter, seat, counter.wishes.toSpliced(at, 1)), seat)
    },

    Pay: (counter, { seat }) => {
      const start = counter.ends[seat - 1]!
      return Machine.next(changed(counter, seat, counter.wishes.toSpliced(start, counter.ends[seat]! - start)))
    }
  }
})

export default Pipeline.make({
  name: "sushi",
  description: "Which seat takes each plate from a conveyor belt",
  version: 1,
  input,
  machine
})
