// An output format with one kind of line prints records that have no tag.
import { Effect, Stream } from "effect"
import { Field, Format, Machine, Pipeline, Source } from "linemill"
import { expect, it } from "vitest"

const input = Format.raw()
const sale = Format.line("Sale", { shop: Field.optional(Field.word()), n: Field.optional(Field.int()) })

const printed = (output: Format.Format<any>, ...outputs: Array<unknown>) => {
  const machine = Machine.fromStep({ initial: 0, step: (state) => Machine.emitAll(state, outputs) })
  const bytes = Source.text("go").pipe(Pipeline.render(Pipeline.make({ name: "test", input, machine, output })))
  return Effect.runPromise(Stream.mkString(Stream.decodeText(bytes)))
}

it.each([
  ["csv", Format.csv(sale)],
  ["delimited", Format.delimited("|", sale)],
  ["fixedWidth", Format.fixedWidth(sale, { columns: { shop: 8, n: 3 } })],
  ["jsonl", Format.jsonl(sale)],
  ["logfmt", Format.logfmt(sale)],
  ["log", Format.log("[{shop}] {n}", sale)]
])("%s prints them as if they had it, and nothing else", async (_, format) => {
  // The second needs quotes in most syntaxes.
  const records = [
    { shop: "Oslo", n: 1 },
    { shop: 'a",b', n: 2 }
  ]
  expect(await printed(format, ...records)).toBe(
    Format.toText(
      format,
      records.map((own) => ({ _tag: "Sale" as const, ...own }))
    )
  )
  for (const other of [{ _tag: "Refund", shop: "Oslo", n: 1 }, "Oslo", 1, ["Oslo", 1], null])
    await expect(printed(format, other)).rejects.toThrow("tagged Sale")
})

it("needs the tag where there are several kinds", async () => {
  const kinds = Format.oneOf(Format.line("In", "in", { n: Field.int() }), Format.line("Out", "out", { n: Field.int() }))
  await expect(printed(kinds, { n: 1 })).rejects.toThrow("tagged In or Out")
})
