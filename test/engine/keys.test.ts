// A store guesses a key's slot from the reader's word, and holds keys of every kind in a hash table of its own.
import { Field, Format, Machine, type SortedMap, SortedSet } from "linemill"
import { expect, it } from "vitest"
import { Values } from "../../src/internal/execute/collector.ts"
import { Driver } from "../../src/internal/execute/Driver.ts"
import { Dice } from "../fuzz/Dice.ts"

// The two kinds number their words apart, so that guesses are often wrong.
const input = Format.oneOf(
  Format.line("Add", "add", { name: Field.word({ foldCase: true }), n: Field.int() }),
  Format.line("Take", "take", { name: Field.word({ foldCase: true }), n: Field.int() })
)

type Action = Format.Action<typeof input>

const keys = {
  field: "name",
  "a function": ({ name }: Action) => name,
  "another word than the field's": ({ n, name }: Action) => (n % 2 === 0 ? name : name.slice(0, 2)),
  tuple: ["name", "n"],
  "uneven and nested tuples": ({ n, name }: Action) => (n % 2 === 0 ? [name] : [name, [n, undefined]]),
  bigint: ({ n, name }: Action) => (BigInt(name.length) << BigInt(n * 40)) - 9n
} as const

it.each(Object.entries(keys))("keeps each key's own count while keys come and go: %s", (_, key) => {
  const dice = new Dice(1)
  const names = Array.from({ length: 300 }, (_, index) => `${index}k${"x".repeat(index % 30)}`)
  const actions = Array.from({ length: 6000 }, (_, index): Action => {
    return { _tag: dice.oneIn(3) ? "Take" : "Add", name: dice.pick(names), n: index === 0 ? 0 : dice.below(4) }
  })
  const counts = new Map<string, number>()
  const expected = actions.map((action) => {
    const own = typeof key === "function" ? key(action) : key === "name" ? action.name : [action.name, action.n]
    const count = action._tag === "Add" ? (counts.get(String(own)) ?? 0) + 1 : 0
    counts.set(String(own), count)
    return count
  })

  const machine = Machine.keyed(input, {
    key: key as "name",
    initial: 0,
    on: { Add: (count) => Machine.emit(count + 1, count + 1), Take: () => Machine.emit(0, 0) },
    drop: (count) => count === 0
  })
  const driver = new Driver(input.document, machine, new Values<number>(), {})
  const text = actions.map(({ _tag, n, name }) => `${_tag} ${dice.oneIn(5) ? name.toUpperCase() : name} ${n}\n`)
  expect([...driver.feed(Buffer.from(text.join("")))].flatMap(({ output }) => output)).toEqual(expected)
})

it.each<[string, (n: number) => SortedMap.NaturalKey]>([
  ["strings with a common start", (n) => `user-${n.toString(36)}`],
  ["strings, or none", (n) => (n % 9 === 0 ? undefined : n % 9 === 1 ? null : `${n}`)],
  ["bigints that numbers cannot tell apart", (n) => 2n ** 70n + BigInt(n)],
  ["tuples with few first items", (n) => ["eu", "ab"[n % 2], n % 3 === 0, -n / 2]],
  ["uneven tuples", (n) => [n % 2, n % 7 === 0 ? undefined : `${n % 5}`, [n]].slice(0, n % 4)]
])("finishes its keys in their order: %s", (_, key) => {
  const dice = new Dice(2)
  const numbers = Array.from({ length: 3000 }, () => dice.below(5000))
  const step = (state: number) => Machine.next(state)
  const machine = Machine.fromStep({ key, initial: 0, step, finish: (_, own) => [own] })
  const expected = numbers.reduce((set, n) => SortedSet.add(set, key(n)), SortedSet.empty<SortedMap.NaturalKey>())
  expect(Machine.run(machine, numbers).outputs).toEqual([...expected])
})
