import { encode } from "@msgpack/msgpack"
import { SortedMap } from "linemill"
import { expect, test } from "vitest"
import { assertSameState } from "../../src/internal/machine/sameState.ts"
import { Entries } from "../../src/internal/run/checkpoint/Cursor.ts"
import { flatten, flattenPages } from "../../src/internal/run/checkpoint/flatten.ts"
import { Kind } from "../../src/internal/run/checkpoint/tokens.ts"
import { writeFrame } from "../../src/internal/run/checkpoint/writeFrame.ts"
import { decode } from "../../src/internal/run/parallel/transfer.ts"
import { ByteWriter } from "../../src/internal/text/ByteWriter.ts"

test("a frame has the bytes that the MessagePack library gives it", () => {
  const powers = Array.from({ length: 60 }, (_, n) => [2 ** n - 1, 2 ** n, 2 ** n + 1]).flat()
  const texts = [0, 1, 31, 32, 255, 256, 70_000].flatMap((length) => ["a".repeat(length), `${"a".repeat(length)}é`])
  const items = [...powers, ...powers.map((n) => -n), 0.5, NaN, -Infinity, ...texts, true, false, null, Buffer.of(1)]
  for (const frame of [...items.map((item) => [item, [item]]), items, [items.slice(0, 15), items.slice(0, 16)]])
    expect(writeFrame(new ByteWriter(), frame).take().equals(encode(frame))).toBe(true)
})

test("the pages of several partitions make one map in any order", () => {
  const entries = Array.from({ length: 60_000 }, (_, n) => {
    const list = [n]
    return [[n % 5, `k${n}`], { a: list, b: list }] as const
  })
  const pages = [0, 1].flatMap((part) => {
    const own = entries.filter((_, n) => n % 2 === part)
    const found: Array<Array<Array<unknown>>> = [[]]
    for (const frame of flattenPages({ states: new Entries(own.length, own) }, {}))
      if (frame === "break") found.push([])
      else found.at(-1)!.push(frame)
    return found.slice(0, -1)
  })
  expect(pages.length).toBeGreaterThan(3)
  const map = decode([[[Kind.sortedMap, entries.length], [Kind.forget]], ...pages.reverse().flat()])
  assertSameState(map, SortedMap.fromIterable(entries))
  expect([...map].every(([, { a, b }]) => a === b)).toBe(true)
})

test("what many keys share comes back a few times at most", () => {
  const rows = Array.from({ length: 500 }, (_, n) => ({ n }))
  const entries = Array.from({ length: 50_000 }, (_, n) => [n, { row: rows[n % 500] }] as const)
  const map = decode([...flatten(new Entries(entries.length, entries))])
  expect(new Set([...map].map(([, { row }]) => row)).size).toBeLessThanOrEqual(1000)
})
