import { appendFileSync, renameSync, symlinkSync, truncateSync, writeFileSync } from "node:fs"
import { join, relative } from "node:path"
import { gzipSync } from "node:zlib"
import * as Effect from "effect/Effect"
import { describe, expect, it } from "vitest"
import { expand } from "../../src/internal/io/expand.ts"
import { openInput } from "../../src/internal/io/input.ts"
import { folder } from "../support.ts"
import { numbers, openFiles, readAll, rest, scoped, zstdSync } from "./support.ts"

const text = numbers(100_000)
const saved = (name: string, content: string | Uint8Array) => join(folder({ [name]: content }), name)

// The first is read as it is asked for, and the second ahead of that.
describe.each([1000, 128 << 10])("a regular file, in chunks of %d", (chunkBytes) => {
  const changedBy = (change: (path: string) => void) => {
    const path = saved("in", text)
    return scoped(
      Effect.gen(function* () {
        const file = yield* openInput(path, { chunkBytes })
        const first = Buffer.from((yield* file.read)!).toString()
        change(path)
        const { error, text: later } = yield* rest(file)
        return error ?? first + later
      })
    )
  }

  it.each([
    [0, undefined],
    [7, 300_001],
    [300_001, 10_000_000],
    [5, 5],
    [10_000_000, undefined]
  ])("gives the bytes from %s to %s", async (start, end) => {
    expect(await readAll(saved("in", text), { chunkBytes, start, end })).toEqual({ text: text.slice(start, end) })
  })

  it.each<[string, (path: string) => void]>([
    ["emptied", (path) => truncateSync(path)],
    ["cut beyond the part read", (path) => truncateSync(path, text.length - 1)],
    ["emptied and filled again", (path) => writeFileSync(path, `-${text}${text}`)],
    ["emptied and written to at the old offset", (path) => (truncateSync(path), truncateSync(path, text.length + 9))]
  ])("fails when it is %s", async (_, change) => {
    expect(await changedBy(change)).toBe("it was truncated or rewritten while it was being read")
  })

  it("may grow, or be renamed", async () => {
    expect(await changedBy((path) => appendFileSync(path, "more"))).toBe(`${text}more`)
    expect(await changedBy((path) => renameSync(path, `${path}.1`))).toBe(text)
  })
})

it("holds few descriptors for many open files, and notices one of the others being replaced", async () => {
  const content = numbers(300)
  const names = Array.from({ length: 300 }, (_, i) => (i % 2 === 0 ? `${i}.gz` : `${i}`))
  const cwd = folder(Object.fromEntries(names.map((name, i) => [name, i % 2 === 0 ? gzipSync(content) : content])))
  const before = openFiles()
  const results = await scoped(
    Effect.gen(function* () {
      const files = yield* Effect.forEach(names, (name) => openInput(join(cwd, name), { chunkBytes: 100 }))
      expect(openFiles() - before).toBe(64)
      renameSync(saved("new", content), join(cwd, "299"))
      return yield* Effect.forEach(files, rest)
    })
  )
  expect(results.pop()).toEqual({ text: "", error: "it was replaced while it was being read" })
  expect(results).toEqual(Array(299).fill({ text: content }))
  expect(openFiles()).toBe(before)
})

describe.each([
  ["gzip", "in.gz", gzipSync],
  ["zstd", "in.zst", zstdSync]
] as const)("%s", (compression, name, pack) => {
  const test = it.runIf(pack)

  test.each([1, 7, 1 << 20])("reads every member, in chunks of %d", async (chunkBytes) => {
    const parts = [numbers(200), "", "a".repeat(300_000), "b\n"]
    const path = saved(name, Buffer.concat(parts.map((part) => pack!(part))))
    expect(await readAll(path, { chunkBytes })).toEqual({ text: parts.join("") })
  })

  test("fails wherever it is cut, except between members", async () => {
    const first = pack!("first\n")
    const whole = Buffer.concat([first, pack!(numbers(20))])
    const path = saved(name, "")
    const read: Array<number> = []
    for (let length = 1; length <= whole.length; length++) {
      writeFileSync(path, whole.subarray(0, length))
      if ((await readAll(path)).error === undefined) read.push(length)
    }
    expect(read).toEqual([first.length, whole.length])
  })

  test.each(["more text\n", "\0\0\0\0more"])("fails at %j after the last member", async (after) => {
    const { error } = await readAll(saved(name, Buffer.concat([pack!("a\n"), Buffer.from(after)])))
    expect(error).toContain(compression)
  })

  test("is read under any name when it is asked for, and named when it is not", async () => {
    const path = saved("in.csv", pack!("a\n"))
    expect(await readAll(path, { compression })).toEqual({ text: "a\n" })
    expect((await readAll(path)).error).toContain(`it holds ${compression} data, not text`)
  })

  test("names plain text under its extension, and reads that when told to", async () => {
    const path = saved(name, "plain\n")
    expect((await readAll(path)).error).toContain(`it holds text, not ${compression} data`)
    expect(await readAll(path, { compression: "none" })).toEqual({ text: "plain\n" })
  })
})

it.runIf(zstdSync)("passes over zstd's skippable frames", async () => {
  const skippable = Buffer.from("502a4d1803000000616263", "hex")
  const path = saved("in.zst", Buffer.concat([skippable, zstdSync!("a\n"), skippable, zstdSync!("b\n"), skippable]))
  expect(await readAll(path)).toEqual({ text: "a\nb\n" })
})

describe("a file that is not text", () => {
  it.each([
    ["in.csv", "PK\x03\x04\x14\0", "zip"],
    ["in.parquet", "PAR1\x15\x04", "Parquet"],
    ["in.bz2", "BZh91AY&SY", "bzip2"],
    ["in.gz", "\xfd7zXZ\0", "xz"],
    ["in.tar.gz", gzipSync(`${"\0".repeat(257)}ustar\x0000`).toString("latin1"), "tar"]
  ])("is named for what it is: %s", async (name, bytes, what) => {
    const result = await readAll(saved(name, Buffer.from(bytes, "latin1")))
    expect(result).toEqual({ text: "", error: expect.stringContaining(`it holds ${what} `) })
  })

  it.each(["PAR1;5\n", "PK,name\n", "BZh9\n"])("is not suspected in %j", async (line) => {
    expect(await readAll(saved("in", line))).toEqual({ text: line })
  })
})

describe("folders and globs", () => {
  const names = ["p10.csv", "p2.csv", "P3.csv", "p1.txt", ".hidden.csv", "sub/q.csv", ".git/r.csv", "none/.a"]
  const odd = ["odd/a[1].csv", "odd/a1.csv", "odd/b (1).csv", "odd/[x]/c.csv"]
  const expanded = (pattern: string) => {
    const cwd = folder(Object.fromEntries([...names, ...odd].map((name) => [name, ""])))
    symlinkSync("../p2.csv", join(cwd, "sub/link.csv"))
    return expand([join(cwd, pattern)]).pipe(
      Effect.match({
        onSuccess: (paths) => paths.map((path) => relative(cwd, path)).join(" "),
        onFailure: ({ description }) => description
      }),
      Effect.runPromise
    )
  }

  it.each([
    [".", "p1.txt p2.csv P3.csv p10.csv"],
    ["*.csv", "p2.csv P3.csv p10.csv"],
    ["p?.{csv,txt}", "p1.txt p2.csv"],
    ["sub", "sub/link.csv sub/q.csv"],
    ["**/[lqr]*.csv", "sub/link.csv sub/q.csv"],
    ["odd/a[1].csv", "odd/a[1].csv"],
    ["odd/* (1).csv", "odd/b (1).csv"],
    ["odd/[x]/*", "odd/[x]/c.csv"],
    ["p[!2].*", "p1.txt"],
    ["sub/**", "sub/link.csv sub/q.csv"],
    ["*/?.csv", "sub/q.csv"],
    [".hidden.csv", ".hidden.csv"],
    ["*.json", "no file matches it"],
    ["gone/*", "no file matches it"],
    ["none", expect.stringContaining("the folder has no files")],
    ["gone", expect.stringContaining("ENOENT")]
  ])("%s", async (pattern, expected) => {
    expect(await expanded(pattern)).toEqual(expected)
  })
})
