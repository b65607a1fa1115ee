import { Aggregate, Field, Format, Machine, Window } from "linemill"
import { expectTypeOf } from "vitest"

const input = Format.line("Hit", {
  path: Field.word(),
  at: Field.timestamp(),
  ms: Field.int(),
  user: Field.optional(Field.word())
})
type Hit = Format.Action<typeof input>

const rows = Window.tumbling(input, {
  key: "path",
  time: "at",
  size: "1 minute",
  tag: "Row",
  aggregate: {
    slow: Aggregate.count(({ ms }) => ms > 500),
    max: Aggregate.max("ms"),
    user: Aggregate.first("user"),
    twice: Aggregate.mean(({ ms }) => ms * 2),
    last: Aggregate.last(),
    top: Aggregate.top(3, "ms")
  }
})
expectTypeOf<Machine.Output<typeof rows>>().toEqualTypeOf<{
  readonly _tag: "Row"
  readonly start: number
  readonly end: number
  readonly path: string
  readonly slow: number
  readonly max: number
  readonly user: string | undefined
  readonly twice: number
  readonly last: Hit
  readonly top: ReadonlyArray<Hit>
}>()

const computed = Aggregate.groupBy(input, { key: ({ ms }) => ms > 9, aggregate: { n: Aggregate.sum("ms") } })
expectTypeOf<Machine.Output<typeof computed>>().toEqualTypeOf<{ readonly key: boolean; readonly n: number }>()

const piped = Window.dropRepeats(input, { key: ["path", "user"] }).pipe(
  Machine.filterActions(({ ms }) => ms > 0),
  Machine.andThen(Aggregate.groupBy(input, { key: ["path", "ms"], aggregate: { n: Aggregate.count() } })),
  Machine.filterOutputs(({ n }) => n > 1),
  Machine.mapOutputs(({ ms, path }) => path.length + ms),
  Machine.mapActions((ms: number) => ({ _tag: "Hit", path: "/", at: 0, ms, user: undefined }))
)
expectTypeOf<[Machine.Action<typeof piped>, Machine.Output<typeof piped>]>().toEqualTypeOf<[number, number]>()

Machine.keyed(input, {
  key: ({ path }) => [path.length, path] as const,
  time: "at",
  initial: 0,
  on: { Hit: (_, { ms }, clock) => Machine.next(clock + ms) },
  deadline: (due) => due,
  onDeadline: (due, [length]) => Machine.emit(due + 1, length.toFixed())
})

// @ts-expect-error A sum takes numbers.
Aggregate.groupBy(input, { aggregate: { n: Aggregate.sum("path") } })
// @ts-expect-error No such field.
Aggregate.groupBy(input, { aggregate: { n: Aggregate.max("size") } })
// @ts-expect-error A time is a number.
Window.session(input, { time: "path", gap: 1, aggregate: {} })

// A field that only some kinds have may be absent.
const books = {
  bills: Format.line("Bill", { id: Field.word(), due: Field.int() }),
  paid: Format.line("Paid", { id: Field.word(), paid: Field.int() })
}
const owed = Aggregate.groupBy(books, {
  key: "id",
  aggregate: { due: Aggregate.sum("due"), most: Aggregate.max("paid"), id2: Aggregate.first("id") }
})
expectTypeOf<Machine.Output<typeof owed>>().toEqualTypeOf<{
  readonly id: string
  readonly due: number
  readonly most: number | undefined
  readonly id2: string
}>()
// @ts-expect-error A key is in every kind.
Aggregate.groupBy(books, { key: "due", aggregate: {} })

// Rows without a tag can be grouped again.
Machine.andThen(
  owed,
  Aggregate.groupBy(Machine.actions<Machine.Output<typeof owed>>(), { aggregate: { all: Aggregate.sum("due") } })
)

// In a constant of their own, aggregates take any actions that have their fields.
const shared = {
  hits: Aggregate.count(),
  known: Aggregate.count("user"),
  total: Aggregate.sum("ms"),
  mean: Aggregate.mean("ms"),
  worst: Aggregate.max("ms"),
  user: Aggregate.last("user"),
  pairs: Aggregate.distinct(["path", "user"]),
  longest: Aggregate.max((hit: Hit) => hit.path.length)
}
const byHour = Window.tumbling(input, { time: "at", size: "1 hour", aggregate: shared })
expectTypeOf<Omit<Machine.Output<typeof byHour>, "start" | "end">>().toEqualTypeOf<{
  readonly hits: number
  readonly known: number
  readonly total: number
  readonly mean: number
  readonly worst: number
  readonly user: string | undefined
  readonly pairs: number
  readonly longest: number
}>()
const [ofText, ofNothing] = [Aggregate.sum("path"), Aggregate.max("size")]
// @ts-expect-error A sum takes numbers.
Aggregate.groupBy(input, { aggregate: { ofText } })
// @ts-expect-error No such field.
Aggregate.groupBy(input, { aggregate: { ofNothing } })

const ofNumbers = Aggregate.sum((n: number) => n)
expectTypeOf(ofNumbers).toEqualTypeOf<Aggregate.Aggregate<number, number>>()
// @ts-expect-error A hit is not a number.
Aggregate.groupBy(input, { aggregate: { ofNumbers } })
