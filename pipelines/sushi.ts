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

/** How many of each topping one customer still wishes for. */
type Tally = SortedMap.SortedMap<string, number>

interface Counter {
  /** The outstanding wishes, in order of seat. A seat's run from `ends[seat - 1]` up to `ends[seat]`. */
  readonly wishes: ReadonlyArray<string>
  readonly ends: ReadonlyArray<number>
  /** Every change copies those arrays, so a seat with a long list has it here instead. */
  readonly long: SortedMap.SortedMap<number, Tally>
}

const LONG = 100

const initial: Counter = { wishes: [], ends: Array.from({ length: 21 }, () => 0), long: SortedMap.empty() }

const counted = (tally: Tally, topping: string, change: number): Tally =>
  SortedMap.update(tally, topping, (count = 0) => count + change || undefined)

const withLong = ({ ends, long, wishes }: Counter, seat: number, tally: Tally): Counter => ({
  wishes,
  ends,
  long: SortedMap.size(tally) > 0 ? SortedMap.set(long, seat, tally) : SortedMap.remove(long, seat)
})

/** The counter after a change to the short list of one seat. */
const withShort = (before: Counter, seat: number, wishes: ReadonlyArray<string>): Counter => {
  const growth = wishes.length - before.wishes.length
  const ends = before.ends.slice()
  for (let later = seat; later < ends.length; later++) ends[later]! += growth
  return { wishes, ends, long: before.long }
}

const machine = Machine.make(input, {
  initial,
  on: {
    Sit: (counter, { seat, wishes: own }) => {
      const { ends, long, wishes } = counter
      const at = ends[seat]!
      if (at !== ends[seat - 1] || SortedMap.has(long, seat)) return Machine.reject({ _tag: "SeatTaken", seat })
      if (own.length < LONG) return Machine.next(withShort(counter, seat, wishes.toSpliced(at, 0, ...own)))
      const tally = own.reduce((sum: Tally, topping) => counted(sum, topping, 1), SortedMap.empty())
      return Machine.next(withLong(counter, seat, tally))
    },

    Plate: (counter, { topping }) => {
      const { ends, long, wishes } = counter
      const at = wishes.indexOf(topping)
      const seat = at < 0 ? -1 : ends.findIndex((end) => end > at)
      const rival = SortedMap.size(long) > 0 && SortedMap.findFirst(long, (tally) => SortedMap.has(tally, topping))
      if (rival && (at < 0 || rival[0] < seat))
        return Machine.emit(withLong(counter, rival[0], counted(rival[1], topping, -1)), rival[0])
      return Machine.emit(at < 0 ? counter : withShort(counter, seat, wishes.toSpliced(at, 1)), seat)
    },

    Pay: (counter, { seat }) => {
      const { ends, long, wishes } = counter
      if (SortedMap.has(long, seat)) return Machine.next(withLong(counter, seat, SortedMap.empty()))
      const start = ends[seat - 1]!
      return Machine.next(withShort(counter, seat, wishes.toSpliced(start, ends[seat]! - start)))
    }
  }
})

export default Pipeline.make({
  name: "sushi",
  description: "Which seat takes each plate from a conveyor belt",
  version: 2,
  input,
  machine
})
