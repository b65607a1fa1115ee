import { Field, Format } from "linemill"
import { expect, it } from "vitest"
import { parse, places, read } from "./read.ts"

const pay = Format.line("Pay", "pay", { n: Field.int() })
const tag = { tag: "op" }

it.each<[Format.Format<any>, string]>([
  [pay, "ping\npay 1\npay x\npay 99"],
  [Format.delimited("|", pay), "ping|a|b\npay|1\npay|x\npay|99"],
  [Format.csv(pay, tag), "op,n\nping,\npay,1\npay,x\npay,99"],
  [Format.jsonl(pay, tag), '{"op":"ping"}\n{"op":"pay","n":1}\n{"op":"pay","n":"x"}\n{"op":"pay","n":99}'],
  [Format.json(pay, tag), '[{"op":"ping"},{"op":"pay","n":1},{"op":"pay","n":"x"},{"op":"pay",\n"n":99}]'],
  [Format.logfmt(pay, tag), "op=ping\nop=pay n=1\nop=pay n=x\nop=pay n=99"],
  [Format.log("[{op}] {n}", pay, tag), "[ping] a\n[pay] 1\n[pay] x\n[pay] 99"]
])("ignores other kinds and matches, but no bad line of a wanted kind (%#)", (format, text) => {
  const { actions, diagnostics } = read(Format.ignore(format, { otherKinds: true, matching: /99/g }), text)
  expect({ actions, diagnostics }).toMatchObject({ actions: [{ n: 1 }], diagnostics: [{ field: "n" }] })
})

it("ignores the whole of a CSV record that spans lines", () => {
  const notes = Format.ignore(Format.csv(Format.line("Note", { a: Field.text(), b: Field.text() })), { matching: /^x/ })
  expect(parse(notes, 'a,b\nx,"one\ntwo"\ny,z')).toEqual([{ _tag: "Note", a: "y", b: "z" }])
})

it("does not count an ignored line among a section's", () => {
  const format = Format.ignore(Format.counted(pay), { matching: /^#/ })
  expect(places(read(format, "# a\n2\npay 1\n# b\npay 2\n# c"))).toEqual([])
})

it("refuses to print what it would ignore, and says what that is", () => {
  const format = Format.ignore(pay, { matching: /7/ })
  expect(() => Format.toText(format, [{ _tag: "Pay", n: 7 }])).toThrow("which the format ignores")
  expect(Format.describe(format)).toContain("Lines that match /7/ are ignored.")
})

it.each<[string, () => unknown]>([
  ["needs `otherKinds` or `matching`", () => Format.ignore(pay, {})],
  ["needs kinds of line", () => Format.ignore(Format.jsonl(pay), { otherKinds: true })],
  ["needs kinds of line", () => Format.ignore(Format.line("A", { n: Field.int() }), { otherKinds: true })],
  ["cannot ignore other kinds", () => Format.counted(Format.ignore(pay, { otherKinds: true }))],
  ['Did you mean "matching"', () => Format.ignore(pay, { match: /a/ } as never)],
  ['Did you mean "escapes"', () => Format.log("{n}", pay, { escape: "full" } as never)],
  ['Did you mean "tag"', () => Format.jsonl(pay, { tags: "op" } as never)],
  ['Did you mean "n"', () => Format.jsonl(pay, { paths: { m: "a" } } as never)],
  ['no option "of"', () => Format.counted(pay, { of: "n" } as never)]
])("refuses a format: %s", (reason, build) => expect(build).toThrow(reason))
