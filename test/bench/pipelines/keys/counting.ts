// Counts lines by a key: in a keyed machine or, with `--param map=true`, in a SortedMap of the machine's own.
import { Field, Machine, Pipeline, SortedMap, type Format } from "linemill"

type Key = SortedMap.NaturalKey
type Seen = { readonly _tag: "Seen"; readonly id: Key; readonly region?: string }

const row = (key: Key, n: number) => `${Array.isArray(key) ? key.join(" ") : String(key)} ${n}`

export const counting = (input: Format.Format<Seen>, key: (action: Seen) => Key) => {
  const keyed = Machine.keyed(input, {
    key,
    initial: 0,
    on: { Seen: (n) => Machine.next(n + 1) },
    finish: (n, own) => [row(own, n)]
  })
  const inMap = Machine.fromStep({
    initial: SortedMap.empty<Key, number>(),
    step: (counts, action: Seen) => Machine.next(SortedMap.update(counts, key(action), (n = 0) => n + 1)),
    finish: (counts) => Array.from(counts, ([own, n]) => row(own, n))
  })
  return Pipeline.make({
    name: "keys",
    input,
    params: { map: Field.boolean({ default: false }) },
    machine: ({ map }) => (map ? inMap : keyed)
  })
}
