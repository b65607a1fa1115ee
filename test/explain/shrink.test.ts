import { FastCheck as fc } from "effect"
import { describe, expect, it } from "vitest"
import bureaucracy from "../../pipelines/bureaucracy.ts"
import luckyDraw from "../../pipelines/lucky-draw.ts"
import orderBook from "../../pipelines/order-book.ts"
import { Explain, Field, Format, Machine, Pipeline, SortedMap } from "../../src/index.ts"
import { bank, entry, piped, settle } from "./support.ts"

const shrink = async (
  pipeline: Pipeline.Any,
  text: string | Uint8Array,
  options: Partial<Explain.ShrinkOptions> = {}
) => {
  const { files } = await settle(Explain.shrink(pipeline, { input: piped(text, 1 << 16), ...options }))
  return Buffer.from(files[0]!.bytes).toString(options.encoding === "utf-16le" ? "utf16le" : "utf8")
}

const many = (count: number, line: (n: number) => string) => Array.from({ length: count }, (_, n) => line(n)).join("")

/** Throws once it has had the amounts 1, 2 and 3, in that order. */
const fuse = <A extends { _tag: string; amount: number }>(input: Format.Format<A>) =>
  Pipeline.make({
    name: "fuse",
    input,
    machine: Machine.fromStep({
      initial: { lit: 0, seen: 0 },
      step: ({ lit, seen }, { amount }: A) => {
        if (lit === 2 && amount === 3) throw new Error(`bang after ${seen}`)
        return Machine.next({ lit: amount === lit + 1 ? amount : lit, seen: seen + 1 })
      }
    })
  })

describe("shrink", () => {
  it("leaves a subsequence that throws, and from which no line can go", () =>
    fc.assert(
      fc.asyncProperty(fc.array(fc.nat(5), { maxLength: 40 }), async (amounts) => {
        const lines = [...amounts, 1, 0, 2, 3].map((amount, at) => `n${at}  ${amount}\r\n`)
        const kept = (await shrink(fuse(entry), lines.join(""))).split(/(?<=\n)/)
        expect(kept.map((line) => line.at(-3))).toEqual(["1", "2", "3"])
        expect(lines.filter((line) => kept.includes(line))).toEqual(kept)
      }),
      { seed: 1, numRuns: 15 }
    ))

  it("keeps counts true", async () => {
    const ducks = `203\n${many(100, (n) => `A d${n} ${n + 1}\nN ${n + 1}\n`)}A late 50\nN 1\nN 2\n`
    expect(await shrink(bureaucracy, ducks)).toBe("2\nA d49 50\nA late 50\n")
    expect(await shrink(luckyDraw, "3\nPAT000001 7\nPAT000002 8\nPAT000003 7\n2\n1 5\n3 8\n")).toBe(
      "2\nPAT000001 7\nPAT000003 7\n0\n"
    )
    expect(await shrink(bureaucracy, "3\nA a 1\nA b 2\n")).toBe("1\n")
    const twice = Format.sequence(
      Format.header("n", "m"),
      Format.counted(entry, { by: "n" }),
      Format.counted(entry, { by: "m" })
    )
    expect(await shrink(fuse(twice), "3  3\na 1\nb 0\nc 0\nd 2\ne 0\nf 3\n")).toBe("1  2\na 1\nd 2\nf 3\n")
  })

  it("keeps a header, a byte-order mark, an encoding and a record of several lines", async () => {
    const text = '\ufeffaccount,amount\nx,0\n"é\nb",1\n\nc,2\n"d\ne",0\nf,3\ng,0'
    const table = Format.csv(Format.line("Entry", { account: Field.text(), amount: Field.int() }))
    const shrunk = '\ufeffaccount,amount\n"é\nb",1\nc,2\nf,3\n'
    expect(await shrink(fuse(table), text)).toBe(shrunk)
    expect(await shrink(fuse(table), Buffer.from(text, "utf16le"), { encoding: "utf-16le" })).toBe(shrunk)
  })

  it("keeps the header above a line that would be malformed without it too", async () => {
    const head = "type,symbol,id,side,price,quantity\n"
    expect(await shrink(orderBook, Buffer.from(`${head}cancel,\xff,a,,,\n`, "latin1"))).toBe(
      `${head}cancel,\ufffd,a,,,\n`
    )
  })

  it("takes a JSON array item by item", async () => {
    const array = Format.json(Format.line("Entry", { amount: Field.int() }))
    const text = JSON.stringify([0, 1, 0, 2, 3, 0].map((amount) => ({ amount })))
    expect(await shrink(fuse(array), text)).toBe('[\n{"amount":1},\n{"amount":2},\n{"amount":3}\n]\n')
    expect(JSON.parse(await shrink(fuse(array), JSON.stringify(JSON.parse(text), undefined, 2)))).toHaveLength(3)
  })

  it("is not drawn to the other rejections that leaving lines out causes", async () => {
    const pairs = many(200, (n) => `limit,A,o${n},buy,1.00,1\ncancel,A,o${n},,,\n`)
    const [head, same] = ["type,symbol,id,side,price,quantity\n", "limit,A,x,buy,1.00,1\n"]
    expect(await shrink(orderBook, head + same + pairs + same + pairs)).toBe(head + same + same)
  })

  it("goes straight to the lines of the key", async () => {
    const input = piped(`a 60\n${many(5000, (n) => `k${n} 1\n`)}a -61\n`, 1 << 16)
    const { files, trials } = await settle(Explain.shrink(bank, { input, params: { credit: 0 } }))
    expect(files[0]!.lines).toEqual([5002])
    expect(trials).toBeLessThan(8)
  })

  it("takes the first bad line, or with skip the gravest failure", async () => {
    const text = "a 1\nb ?\nc 2\nd 3\n"
    expect(await shrink(fuse(entry), text)).toBe("b ?\n")
    expect(await shrink(fuse(entry), text, { onError: "skip" })).toBe("a 1\nc 2\nd 3\n")
  })

  it("keeps a difference, and refuses an input that has nothing to keep", async () => {
    expect(await shrink(bank, "a 5\nb -1\nc 7\n", { against: bank, againstParams: { credit: 1 } })).toBe("b -1\n")
    await expect(shrink(bank, "a 5\n", { against: bank })).rejects.toThrow("both pipelines give the same results")
    await expect(shrink(bank, "a 5\n")).rejects.toThrow("nothing to shrink")
  })

  it("keeps a difference among so many lines that runs are compared by their digests", async () => {
    const printing = (word: string) => {
      const step = (lit: number, { amount }: { amount: number }) =>
        Machine.emitAll(lit + amount, lit === 1 && amount === 2 ? [word] : [])
      return Pipeline.make({ name: word, input: entry, machine: Machine.fromStep({ initial: 0, step }) })
    }
    const quiet = "a 0\n".repeat(22_000)
    expect(await shrink(printing("x"), `${quiet}b 1\n${quiet}c 2\n`, { against: printing("y") })).toBe("b 1\nc 2\n")
  })

  it("shrinks tables too, and leaves out files that are not needed", async () => {
    const pipeline = Pipeline.make({
      name: "limits",
      input: entry,
      tables: { limits: { format: entry, key: "account" } },
      machine: ({ limits }) =>
        Machine.make(entry, {
          initial: 0,
          on: {
            Entry: (n, { account, amount }) =>
              amount > (SortedMap.get(limits, account)?.amount ?? Infinity)
                ? Machine.reject({ _tag: "Over" })
                : Machine.next(n)
          }
        })
    })
    const input = {
      input: [piped("a 1\n", 9, "x"), piped("c 2\nb 9\n", 9, "y")],
      limits: piped("a 5\nb 5\nc 5\n", 9, "t")
    }
    expect((await settle(Explain.shrink(pipeline, { input }))).files).toMatchObject([
      { input: "input", source: "y", lines: [2] },
      { input: "limits", source: "t", lines: [2] }
    ])
  })
})
