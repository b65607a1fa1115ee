// Aggregates and windows, against models that keep every action and sort.
import { describe, expect, it } from "@effect/vitest"
import * as fc from "effect/FastCheck"
import { Aggregate, Field, Format, Machine, Window } from "linemill"
import { Trial } from "../../src/internal/execute/runOver.ts"

const input = Format.line("Hit", {
  key: Field.word(),
  at: Field.int(),
  id: Field.int(),
  n: Field.optional(Field.int())
})
type Hit = Format.Action<typeof input>

const everything = {
  all: Aggregate.count(),
  present: Aggregate.count("n"),
  odd: Aggregate.count(({ id }) => id % 2 === 1),
  sum: Aggregate.sum("n"),
  big: Aggregate.bigSum("n"),
  mean: Aggregate.mean("n"),
  rounded: Aggregate.mean("n", { round: true }),
  min: Aggregate.min("n"),
  max: Aggregate.max("n"),
  first: Aggregate.first("n"),
  last: Aggregate.last(),
  distinct: Aggregate.distinct("n"),
  p0: Aggregate.percentile("n", 0),
  p50: Aggregate.percentile("n", 50),
  p90: Aggregate.percentile("n", 90),
  top: Aggregate.top(3, "n"),
  bottom: Aggregate.bottom(2, "n")
} satisfies Aggregate.Aggregates<Hit>

const naive = (hits: Array<Hit>) => {
  const present = hits.filter(({ n }) => n !== undefined)
  const values = present.map(({ n }) => n!)
  const sorted = values.toSorted((a, b) => a - b)
  const sum = values.reduce((a, b) => a + b, 0)
  const mean = values.length > 0 ? sum / values.length : undefined
  return {
    all: hits.length,
    present: values.length,
    odd: hits.filter(({ id }) => id % 2 === 1).length,
    sum,
    big: BigInt(sum),
    mean,
    rounded: mean && Math.round(mean) + 0,
    min: sorted[0],
    max: sorted.at(-1),
    first: values[0],
    last: hits.at(-1),
    distinct: new Set(values).size,
    p0: sorted[0],
    p50: sorted[Math.ceil(values.length / 2) - 1],
    p90: sorted[Math.ceil((values.length * 9) / 10) - 1],
    top: present.toSorted((a, b) => b.n! - a.n!).slice(0, 3),
    bottom: present.toSorted((a, b) => a.n! - b.n!).slice(0, 2)
  }
}

const inOrder = fc
  .array(
    fc.tuple(fc.constantFrom("a", "b", "c"), fc.nat(5), fc.option(fc.integer({ min: -4, max: 4 }), { nil: undefined })),
    {
      maxLength: 40,
      size: "max"
    }
  )
  .map((drawn) => {
    let at = -30
    return drawn.map(([key, step, n], id): Hit => ({ _tag: "Hit", key, at: (at += step), id, n }))
  })

const check = <T>(arbitrary: fc.Arbitrary<T>, test: (hits: Array<Hit>, drawn: T) => void) =>
  fc.assert(fc.property(inOrder, arbitrary, test), { seed: 1, numRuns: 60 })

const fold = <A>(aggregate: Aggregate.Aggregate<A, unknown>, actions: Array<A>) =>
  actions.reduce((state, action) => aggregate.add(state, action), aggregate.initial)

const byEnd = (a: any, b: any) => a.end - b.end || (a.key < b.key ? -1 : 1)

it("gives each group the model's results", () =>
  check(fc.constant(0), (hits) => {
    const keys = [...new Set(hits.map(({ key }) => key))].sort()
    expect(
      Machine.run(Aggregate.groupBy(input, { key: "key", aggregate: everything, tag: "Row" }), hits).outputs
    ).toEqual(keys.map((key) => ({ _tag: "Row", key, ...naive(hits.filter((hit) => hit.key === key)) })))
  }))

it("combines two halves into the result of the whole", () => {
  const all = Aggregate.struct(input, everything)
  check(fc.nat(40), (hits, at) => {
    expect(all.result(all.combine!(fold(all, hits.slice(0, at)), fold(all, hits.slice(at))))).toEqual(naive(hits))
  })
})

describe("a sum", () => {
  const sum = Aggregate.sum((n: number) => n)
  const total = (terms: Array<number>) => sum.result(fold(sum, terms))
  const SAFE = Number.MAX_SAFE_INTEGER

  it("of integers may pass 2^53 and come back, and is refused if it ends there", () => {
    expect(total([SAFE, SAFE, 1, 1, 1, -SAFE, -SAFE])).toBe(3)
    expect(() => total([SAFE, 2])).toThrow("the sum 9007199254740993 is too large")
    const mean = Aggregate.mean((n: number) => n, { round: true })
    expect(mean.result(fold(mean, [SAFE, SAFE - 1]))).toBe(SAFE)
  })

  it("of floats is the nearest number to the true one, however it is divided", () => {
    const term = fc.tuple(fc.integer({ min: -(2 ** 50), max: 2 ** 50 }), fc.integer({ min: 1, max: 200 }))
    const property = fc.property(fc.array(term), fc.nat(10), (drawn, at) => {
      const terms = [0.5, ...drawn.map(([digits, shift]) => digits * 2 ** -shift)]
      const exact = drawn.reduce((own, [digits, shift]) => own + (BigInt(digits) << BigInt(200 - shift)), 1n << 199n)
      const joined = sum.combine!(fold(sum, terms.slice(0, at)), fold(sum, terms.slice(at)))
      expect([total(terms), sum.result(joined)]).toEqual(Array(2).fill(Number(exact) * 2 ** -200))
    })
    fc.assert(property, { seed: 1 })
    expect(total([1e300, 1e100, 5e-324, -1e300, -1e100])).toBe(5e-324)
  })
})

it("takes a percentage as it is written", () => {
  const p = Aggregate.percentile((n: number) => n, 28)
  expect(
    p.result(
      fold(
        p,
        Array.from({ length: 25 }, (_, n) => n + 1)
      )
    )
  ).toBe(7)
})

describe("windows", () => {
  const fixed = (
    hits: Array<Hit>,
    size: number,
    every: number,
    offset: number,
    results: (some: Array<Hit>) => object
  ) =>
    Array.from({ length: 300 }, (_, index) => (index - 60) * every + offset)
      .flatMap((start) =>
        ["a", "b", "c"].flatMap((key) => {
          const some = hits.filter((hit) => hit.key === key && hit.at >= start && hit.at < start + size)
          return some.length > 0 ? [{ start, end: start + size, key, ...results(some) }] : []
        })
      )
      .sort(byEnd)
  const common = { key: "key", time: "at", aggregate: everything } as const
  const [span, shift] = [fc.integer({ min: 1, max: 9 }), fc.nat(5)]

  it("tumble", () =>
    check(fc.tuple(span, shift), (hits, [size, offset]) => {
      const { outputs } = Machine.run(Window.tumbling(input, { ...common, size, offset }), hits)
      expect(outputs).toEqual(fixed(hits, size, size, offset, naive))
    }))

  it("slide", () =>
    check(fc.tuple(span, shift, shift), (hits, [every, more, offset]) => {
      const { outputs } = Machine.run(Window.sliding(input, { ...common, size: every + more, every, offset }), hits)
      expect(outputs).toEqual(fixed(hits, every + more, every, offset, naive))
    }))

  it("slide over an aggregate that cannot combine", () =>
    check(span, (hits, every) => {
      const ids = { initial: "", add: (text: string, { id }: Hit) => `${text} ${id}`, result: String }
      const { outputs } = Machine.run(Window.sliding(input, { ...common, aggregate: { ids }, size: 12, every }), hits)
      expect(outputs).toEqual(fixed(hits, 12, every, 0, (some) => ({ ids: fold(ids, some) })))
    }))

  it("end a session after a gap", () =>
    check(span, (hits, gap) => {
      const sessions: Array<Array<Hit>> = []
      for (const hit of hits) {
        const open = sessions.findLast(([{ key }]: any) => key === hit.key)
        if (open && hit.at - open.at(-1)!.at <= gap) open.push(hit)
        else sessions.push([hit])
      }
      const rows = sessions.map((some) => ({
        start: some[0]!.at,
        end: some.at(-1)!.at,
        key: some[0]!.key,
        ...naive(some)
      }))
      expect(Machine.run(Window.session(input, { ...common, gap }), hits).outputs).toEqual(rows.sort(byEnd))
    }))

  it("drop repeats", () =>
    check(span, (hits, within) => {
      const kept = (horizon: number) =>
        hits.reduce<Array<Hit>>(
          (all, hit) => (all.some(({ at, key }) => key === hit.key && hit.at - at < horizon) ? all : [...all, hit]),
          []
        )
      expect(Machine.run(Window.dropRepeats(input, { key: "key", time: "at", within }), hits).outputs).toEqual(
        kept(within)
      )
      expect(Machine.run(Window.dropRepeats(input, { key: "key" }), hits).outputs).toEqual(kept(Infinity))
    }))

  it("reject an action whose window may have been printed", () => {
    const hits = [5, 3, 14, 9, 12].map((at): Hit => ({ _tag: "Hit", key: "a", at, id: 0, n: 0 }))
    const late = (machine: Machine.Machine<unknown, Hit, unknown, Window.WindowClosed>) =>
      Machine.run(machine, hits).rejections.map(({ action }) => action!.at)
    expect(late(Window.tumbling(input, { ...common, size: 10 }))).toEqual([9])
    expect(late(Window.sliding(input, { ...common, size: 10, every: 2 }))).toEqual([3, 9, 12])
    expect(late(Window.session(input, { ...common, gap: 20 }))).toEqual([3])
    expect(late(Window.dropRepeats(input, { key: "at", time: "at", within: 5 }))).toEqual([9])
  })

  it("end a session after its gap, however slightly", () => {
    const hits = [0, 5, 10.25].map((at): Hit => ({ _tag: "Hit", key: "a", at, id: 0, n: 0 }))
    const { outputs } = Machine.run(Window.session(input, { ...common, gap: 5 }), hits)
    expect(outputs.map(({ all }) => all)).toEqual([2, 1])
  })
})

it.each<[object, RegExp]>([
  [{ aggregate: { total: Aggregate.sum<any>("m") } }, /the field of total is "m"/],
  [{ aggregate: Aggregate.count() }, /must name each result/],
  [{ key: "key", aggregate: { key: Aggregate.count() } }, /key twice/]
])("refuses the grouping %#", (options, message) => {
  expect(() => Aggregate.groupBy(input, options as any)).toThrow(message)
})

it("passes over the kinds of line that lack a field, and refuses one that none has", () => {
  const id = Field.word()
  const books = {
    bills: Format.line("Bill", { id, due: Field.int() }),
    bank: Format.line("Paid", { id, paid: Field.int() })
  }
  const owed = Aggregate.groupBy(books, {
    key: "id",
    aggregate: { due: Aggregate.sum("due"), paid: Aggregate.max("paid") }
  })
  const { outputs } = Machine.run(owed, [
    { _tag: "Bill", id: "a", due: 5 },
    { _tag: "Bill", id: "b", due: 7 },
    { _tag: "Paid", id: "a", paid: 3 }
  ])
  expect(outputs).toEqual([
    { id: "a", due: 5, paid: 3 },
    { id: "b", due: 7, paid: undefined }
  ])
  expect(() => Aggregate.groupBy(books, { aggregate: { n: Aggregate.sum("dew" as "due") } })).toThrow(/no such field/)
  expect(() => Aggregate.groupBy(books, { key: "id.first" as "id", aggregate: {} })).toThrow(
    "(action) => action.id.first"
  )
})

it("refuses a clock that is finer than milliseconds, and says what to remove", () => {
  const at = Field.timestamp({ precision: "microseconds" })
  const input: any = Format.line("Tick", { id: Field.int(), at })
  const options: any = { key: "id", time: "at" }
  expect(() => Window.session(input, { ...options, gap: 1, aggregate: {} })).toThrow("remove its `precision`")
  expect(() => Machine.keyed(input, { ...options, initial: 0, on: { Tick: Machine.next } })).toThrow("microseconds")
})

describe.each<[string, Machine.Machine<any, Hit, unknown, unknown>]>([
  ["groupBy", Aggregate.groupBy(input, { key: "key", aggregate: everything })],
  ["tumbling", Window.tumbling(input, { key: "key", time: "at", aggregate: everything, size: 400 })],
  ["sliding", Window.sliding(input, { key: "key", time: "at", aggregate: everything, size: 400, every: 200 })],
  ["session", Window.session(input, { key: "key", time: "at", aggregate: everything, gap: 10 })]
])("%s, which adds in place where it can,", (_, machine) => {
  const hits = Array.from({ length: 300 }, (_, id): Hit => ({
    _tag: "Hit",
    key: "ab"[id % 2]!,
    at: id,
    id,
    n: id % 97
  }))
  const [early, late] = [hits.slice(0, 150), hits.slice(150)]

  const plain = (_: string, value: unknown) => (typeof value === "bigint" ? `${value}` : value)

  it("changes no state that it has given or been given", () => {
    const [first, second] = [new Trial(machine).step(early), new Trial(machine)]
    const { state } = first
    second.executor.state = state
    expect(second.step(late).finish().outputs).toEqual(first.step(late).finish().outputs)
    expect(JSON.stringify(state, plain)).toBe(JSON.stringify(Machine.run(machine, early).state, plain))
  })

  it("gives a later stage the same rows, and takes back what an earlier one gave before a rejection", () => {
    const rows = Machine.run(machine, hits).outputs
    const counting = Aggregate.groupBy(Machine.actions<any>(), { aggregate: { n: Aggregate.count() } })
    expect(Machine.run(Machine.andThen(machine, counting), hits).outputs).toEqual([{ n: rows.length }])

    const isFit = ({ id }: Hit) => id % 5 !== 0
    const twice = Machine.fromStep({ initial: 0, step: (n, hit: Hit) => Machine.emitAll(n, [hit, isFit(hit) && hit]) })
    const check = Machine.fromStep({
      initial: 0,
      step: (n, hit: Hit | false) => (hit ? Machine.emit(n, hit) : Machine.reject({ _tag: "Unfit" }))
    })
    const doubled = hits.filter(isFit).flatMap((hit) => [hit, hit])
    expect(Machine.run(twice.pipe(Machine.andThen(check), Machine.andThen(machine)), hits).outputs).toEqual(
      Machine.run(machine, doubled).outputs
    )
  })

  it("takes back an action that another stage rejects", () => {
    const isFit = ({ id }: Hit) => id % 5 !== 0
    const step = (state: number, hit: Hit) => (isFit(hit) ? Machine.next(state) : Machine.reject({ _tag: "Unfit" }))
    const both = Machine.all({ machine, check: Machine.fromStep({ initial: 0, step }) })
    expect(Machine.run(both, hits).outputs.map(({ value }) => value)).toEqual(
      Machine.run(machine, hits.filter(isFit)).outputs
    )
  })
})
