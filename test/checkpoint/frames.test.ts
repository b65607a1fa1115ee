import { SortedMap } from "linemill"
import { expect, test } from "vitest"
import { assertSameState } from "../../src/internal/machine/sameState.ts"
import { Entries } from "../../src/internal/run/checkpoint/Cursor.ts"
import { flatten, flattenPages } from "../../src/internal/run/checkpoint/flatten.ts"
import { Kind } from "../../src/internal/run/checkpoint/tokens.ts"
import { decode } from "../../src/internal/run/parallel/transfer.ts"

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
