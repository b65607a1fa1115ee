import { Effect, FastCheck as fc, Stream } from "effect"
import { describe, expect, it } from "vitest"
import { Explain, Field, Format, Machine, Pipeline } from "../../src/index.ts"
import { forked } from "../../src/internal/run/explain/sources.ts"
import { all, bank, entry, piped, settle } from "./support.ts"

const echo = (input: Format.Format<Format.Action<typeof entry>>, lateness?: number) =>
  Pipeline.make({
    name: "echo",
    input,
    order: lateness === undefined ? undefined : { by: "amount", lateness },
    machine: Machine.make(input, { initial: 0, on: { Entry: (n, { account }) => Machine.emit(n, account) } })
  })

describe("diff", () => {
  it("gives both results, the state that each met, and the final outputs of a key that only one side has", async () => {
    const input = piped("ann 5\nbob -3\ncy 1\nann -9\nann -50\n")
    expect(await all(Explain.diff(bank, bank, { input, newParams: { credit: 3 } }))).toMatchObject([
      {
        source: "in",
        line: 2,
        old: { badLine: { reason: { _tag: "Overdrawn" } }, steps: [{ key: "bob", state: { balance: 0 } }] },
        new: { badLine: undefined, outputs: [] }
      },
      { kind: "final", line: undefined, old: { outputs: [] }, new: { outputs: ["bob has -3"] } }
    ])
  })

  it("agrees with two separate runs, under any chunking", () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.tuple(fc.constantFrom("a", "b", "c"), fc.integer({ min: -60, max: 70 })), { maxLength: 30 }),
        fc.integer({ min: 1, max: 99 }),
        async (rows, size) => {
          const results = (credit: number) => {
            const balances = new Map<string, number>()
            return rows.map(([account, amount]) => {
              const balance = balances.get(account) ?? 0
              if (balance + amount < -credit) return `rejected at ${balance}`
              balances.set(account, balance + amount)
              return balance + amount >= 100
            })
          }
          const [old, now] = [results(0), results(30)]
          const input = piped(rows.map((row) => row.join(" ")).join("\n"), size)
          const found = await all(Explain.diff(bank, bank, { input, params: { credit: 30 }, oldParams: { credit: 0 } }))
          expect(found.flatMap(({ line }) => line ?? [])).toEqual(
            rows.flatMap((_, at) => (old[at] === now[at] ? [] : [at + 1]))
          )
        }
      ),
      { seed: 1, numRuns: 40 }
    ))

  it("lines up formats that read different lines", async () => {
    const strict = Format.ignore(Format.line("Entry", { account: Field.word(), amount: Field.int({ min: 0 }) }), {
      matching: /^x/
    })
    const found = await all(
      Explain.diff(echo(entry), echo(strict), { input: piped("a 1\nx 2\nb -3\nc ?\nx ?\nd 4\n") })
    )
    expect(
      found.map(({ line, old, new: now }) => [line, old.outputs[0] ?? old.badLine?._tag, now.badLine?._tag])
    ).toEqual([
      [2, "x", undefined],
      [3, "b", "InvalidField"],
      [5, "InvalidField", undefined]
    ])
  })

  it("pairs a line that two orders take at different moments", async () => {
    const input = [piped("a 10\nb 20\nc 12\nd 30\n", 5, "one"), piped("e 11\nf 15\ng 25\n", 5, "two")]
    expect(await all(Explain.diff(echo(entry, 10), echo(entry, 0), { input }))).toMatchObject([
      { source: "one", line: 3, old: { outputs: ["c"] }, new: { badLine: { _tag: "LateRecord" } } }
    ])
  })

  it("tells of a header that has changed, and of a parameter that neither side has", async () => {
    const printing = (name: string) =>
      ({ ...echo(entry), output: Format.csv(Format.line("Row", { [name]: Field.word() })) }) as Pipeline.Any
    expect(await all(Explain.diff(printing("a"), printing("b"), { input: piped("") }))).toMatchObject([
      { kind: "header", new: { outputs: ["b"] } }
    ])
    expect(await all(Explain.diff(echo(entry), bank, { input: piped(""), params: { credit: 1 } }))).toEqual([])
    await expect(all(Explain.diff(bank, bank, { input: piped(""), params: { debit: 1 } }))).rejects.toThrow(
      'no parameter "debit"'
    )
  })

  it("keeps the bytes of a pipe for the side that is behind, though their buffer is used again", async () => {
    const buffer = Buffer.alloc(1)
    const text = Stream.map(Stream.rechunk(Stream.make("a", "b", "c"), 1), (letter) => buffer.fill(letter))
    const inTurn = Effect.flatMap(
      forked({ of: 0, text, canReopen: false }),
      Effect.forEach((side) => Stream.mkString(Stream.map(side.text, String)))
    )
    expect(await settle(Effect.scoped(inTurn))).toEqual(["abc", "abc"])
  })

  it("finds a difference beyond the outputs of a line that it keeps", async () => {
    const ending = (last: string) => {
      const step = (state: number) => Machine.emitAll(state, [...Array(10_000).fill("same"), last])
      return Pipeline.make({ name: last, input: entry, machine: Machine.fromStep({ initial: 0, step }) })
    }
    const differences = (last: string) => all(Explain.diff(ending("a"), ending(last), { input: piped("a 1\n") }))
    expect([await differences("a"), await differences("b")]).toMatchObject([[], [{ line: 1, new: { isCut: true } }]])
  })

  it("ends at the first bad line if asked to", async () => {
    const differences = Explain.diff(bank, bank, { input: piped("a 1\nb -1\nc -1\n"), onError: "stop" })
    await expect(all(differences)).rejects.toMatchObject({ _tag: "Rejected", line: 2 })
  })
})
