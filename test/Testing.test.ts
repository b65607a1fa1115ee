import { AssertionError } from "node:assert"
import * as fc from "effect/FastCheck"
import { Field, Format, SortedMap } from "linemill"
import bureaucracy from "linemill/pipelines/bureaucracy"
import stationStats from "linemill/pipelines/station-stats"
import sushi from "linemill/pipelines/sushi"
import { action, actions, given, text } from "linemill/testing"
import { describe, expect, it } from "vitest"
import { parse } from "./formats/read.ts"

describe("given, when, then", () => {
  const sit = { _tag: "Sit", seat: 3, wishes: ["toro", "ika"] } as const
  const plate = (topping: string) => ({ _tag: "Plate", topping }) as const
  const seated = given(sushi.machine, sit, plate("ebi"))
  const desk = given(bureaucracy.machine).when({ _tag: "Arrive", name: "ann", ticket: 3 })
  const holding = (name: string) => ({
    names: SortedMap.fromIterable([[3, name]]),
    tickets: SortedMap.fromIterable([[name, 3]])
  })
  const oslo = { _tag: "Reading", station: "Oslo", temperature: 10 } as const
  const measured = given(stationStats.machine, oslo)

  it.each<[string, () => unknown]>([
    ["the outputs of `when` alone", () => seated.when(plate("toro"), plate("toro")).thenEmits(3, -1)],
    [
      "a rejection, by tag or in full",
      () => seated.when(sit).thenRejects("SeatTaken").thenRejects({ _tag: "SeatTaken", seat: 3 })
    ],
    ["the state", () => desk.thenState(holding("ann"))],
    [
      "what `finish` gives",
      () =>
        measured
          .when({ ...oslo, temperature: 30 })
          .thenEmits()
          .thenFinishes("Oslo=1.0/2.0/3.0")
    ],
    ["a scenario that another has started from", () => measured.when().thenFinishes("Oslo=1.0/1.0/1.0")]
  ])("accepts %s", (_, check) => {
    expect(check).not.toThrow()
  })

  it.each<[string, () => unknown]>([
    ["other outputs", () => seated.when(plate("toro")).thenEmits(4)],
    ["more outputs", () => seated.when(plate("toro")).thenEmits()],
    ["an unexpected rejection", () => seated.when(sit).thenEmits()],
    ["no rejection", () => seated.when(plate("toro")).thenRejects("SeatTaken")],
    ["another reason", () => seated.when(sit).thenRejects({ _tag: "SeatTaken", seat: 4 })],
    ["two rejections", () => seated.when(sit, sit).thenRejects("SeatTaken")],
    ["a rejection in the history", () => given(sushi.machine, sit, sit)],
    ["another state", () => desk.thenState(holding("bob"))],
    ["another ending", () => measured.when().thenFinishes()]
  ])("fails on %s", (_, check) => {
    expect(check).toThrow(AssertionError)
  })
})

describe("arbitraries", () => {
  const sample = <A>(arbitrary: fc.Arbitrary<A>) => fc.sample(arbitrary, { seed: 1, numRuns: 300 })

  it("give every kind of line, and values up to the bounds", () => {
    const all = sample(action(sushi.input))
    expect(new Set(all.map(({ _tag }) => _tag))).toEqual(new Set(["Sit", "Plate", "Pay"]))
    const seats = all.flatMap((own) => ("seat" in own ? [own.seat] : []))
    expect([Math.min(...seats), Math.max(...seats)]).toEqual([1, 20])
  })

  it("give awkward text where the syntax can hold it, and absent values", () => {
    const notes = sample(action(Format.csv(Format.line("Row", { n: Field.int(), note: Field.optional(Field.text()) }))))
    expect(notes.some(({ note }) => note === undefined)).toBe(true)
    for (const awkward of ['"', ",", "\n", "😀"]) expect(notes.some(({ note }) => note?.includes(awkward))).toBe(true)
  })

  it("give whole inputs of many lengths", () => {
    const lengths = new Set(sample(text(sushi.input)).map((own) => parse(sushi.input, own).length))
    expect(lengths).toContain(0)
    expect(lengths.size).toBeGreaterThan(10)
  })

  it("shrink", () => {
    const format = Format.line("Add", { n: Field.int({ min: 0 }) })
    const small = fc.property(actions(format), (all) => all.every(({ n }) => n < 10))
    expect(fc.check(small, { seed: 1 }).counterexample).toEqual([[{ _tag: "Add", n: 10 }]])
  })

  it("say so where nothing can be printed, rather than search for ever", () => {
    const format = Format.delimited(":", Format.line("At", { time: Field.timestamp() }))
    expect(() => sample(action(format))).toThrow("Cannot generate actions")
    expect(() => action(Format.line("All", { all: Field.array(Field.int()) }))).toThrow("Impossible format")
  })
})
