// The bundled `latency`, over several files that are a little out of order, beside a model that groups everything first.
import * as fc from "effect/FastCheck"
import { Pipeline } from "linemill"
import latency from "linemill/pipelines/latency"
import { expect, test } from "vitest"

const request = fc.record({
  pause: fc.oneof(fc.nat(2000), fc.constantFrom(1000, 60_000)),
  late: fc.oneof(fc.constantFrom(0, 10_000), fc.nat(10_000)),
  path: fc.constantFrom("/", "/a", "/B", "/é"),
  status: fc.constantFrom(200, 499, 500, 503),
  ms: fc.oneof(fc.nat(3), fc.nat(2000)),
  user: fc.constantFrom("u1", "u2", "U1", undefined)
})

// The first windows start before 1970.
const file = fc.array(request, { maxLength: 150, size: "max" }).map((requests) => {
  let clock = -30_000
  return requests.map((own) => ({ ...own, ts: (clock += own.pause) - own.late }))
})

type Requests = typeof file extends fc.Arbitrary<infer A> ? A : never

const text = (requests: Requests) =>
  requests
    .map(({ ms, path, status, ts, user }) => {
      const pairs = [`ts=${new Date(ts).toISOString()}`, `path=${path}`, `status=${status}`, `ms=${ms}`, 'msg="ms=1"']
      return [...(ms % 2 ? pairs : pairs.toReversed()), user ? `user=${user}` : ""].join(" ")
    })
    .join("\n")

const model = (requests: Requests, size: number) => {
  const startOf = (ts: number) => Math.floor(ts / size) * size
  return [...new Set(requests.map(({ ts }) => startOf(ts)))]
    .sort((a, b) => a - b)
    .flatMap((start) => {
      const inWindow = requests.filter(({ ts }) => startOf(ts) === start)
      return [...new Set(inWindow.map(({ path }) => path))].sort().map((path) => {
        const own = inWindow.filter((one) => one.path === path)
        const times = own.map(({ ms }) => ms).sort((a, b) => a - b)
        const [p50, p99, max] = [50, 99, 100].map((percent) => times[Math.ceil((percent * own.length) / 100) - 1])
        const errors = own.filter(({ status }) => status >= 500).length
        const users = new Set(own.flatMap(({ user }) => user ?? [])).size
        return { start, path, requests: own.length, errors, users, p50, p99, max }
      })
    })
}

test("latency gives what grouping all the requests does", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(file, { minLength: 1, maxLength: 4 }),
      fc.constantFrom(1, 7, undefined, 86_400),
      async (files, seconds) => {
        const input = files.map((own) => ({ text: text(own) }))
        const rows = await Pipeline.run(latency, input, { params: seconds ? { seconds } : {} })
        expect(rows).toMatchObject(model(files.flat(), (seconds ?? 60) * 1000))
      }
    ),
    { seed: 1, numRuns: 60 }
  ))
