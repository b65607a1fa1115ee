import { Field, Format, Machine, Pipeline, SortedSet } from "linemill"

const x = Field.int()

const input = Format.sequence(
  Format.header("n", "q"),
  Format.once(Format.line("Load", { members: Field.counted(x, { by: "n" }) })),
  Format.counted(
    Format.oneOf(
      Format.line("Add", "0", { x }),
      Format.line("Remove", "1", { x }),
      Format.line("Smallest", "2", { k: Field.int() }),
      Format.line("CountUpTo", "3", { x }),
      Format.line("Floor", "4", { x }),
      Format.line("Ceiling", "5", { x })
    ),
    { by: "q" }
  )
)

const machine = Machine.make(input, {
  initial: SortedSet.empty<number>(),
  on: {
    Load: (_, { members }) => Machine.next(SortedSet.fromIterable(members)),
    Add: (set, { x }) => Machine.next(SortedSet.add(set, x)),
    Remove: (set, { x }) => Machine.next(SortedSet.remove(set, x)),
    Smallest: (set, { k }) => Machine.emit(set, SortedSet.at(set, k - 1) ?? -1),
    CountUpTo: (set, { x }) => Machine.emit(set, SortedSet.rank(set, x + 1)),
    Floor: (set, { x }) => Machine.emit(set, SortedSet.floor(set, x) ?? -1),
    Ceiling: (set, { x }) => Machine.emit(set, SortedSet.ceiling(set, x) ?? -1)
  }
})

export default Pipeline.make({
  name: "ordered-set",
  description: "Rank, selection and neighbour queries on a set of integers",
  version: 1,
  input,
  machine
})
