import sushi from "../../pipelines/sushi.ts"
import { type Machine, SortedMap } from "../index.ts"

interface Version2 {
  /** The short lists, end to end. A seat's runs from `ends[seat - 1]` up to `ends[seat]`. */
  readonly wishes: ReadonlyArray<string>
  readonly ends: ReadonlyArray<number>
  /** The long lists, each as a count of every topping. */
  readonly long: SortedMap.SortedMap<number, SortedMap.SortedMap<string, number>>
}

const fromVersion2 = ({ ends, long, wishes }: Version2): Machine.State<typeof sushi.machine> => {
  const seats = ends.map((end, seat): [number, Array<string>] => {
    const tally = [...(SortedMap.get(long, seat) ?? [])]
    const counted = tally.flatMap(([topping, count]) => Array<string>(count).fill(topping))
    return [seat, wishes.slice(ends[seat - 1] ?? 0, end).concat(counted)]
  })
  return SortedMap.fromIterable(seats.filter(([, own]) => own.length > 0))
}

export default { ...sushi, upgrade: { 2: fromVersion2 } }
