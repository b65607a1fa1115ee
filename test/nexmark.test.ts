// The benchmark's Nexmark pipelines, on a little of its input, beside models that hold every event in arrays.
import { execFileSync } from "node:child_process"
import { mkdtempSync, readFileSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { Pipeline } from "linemill"
import { afterAll, expect, test } from "vitest"
import { root } from "./support.ts"

const cwd = mkdtempSync(join(tmpdir(), "linemill-"))
afterAll(() => rmSync(cwd, { recursive: true }))
execFileSync(process.execPath, [join(root, "test/bench/workloads/generate.mjs"), "nexmark", "6000", "usual", cwd])

/** Time is stretched a hundredfold, so that these few events fill several windows. */
const read = (name: string) => {
  const [header, ...lines] = readFileSync(join(cwd, `${name}.csv`), "utf8")
    .trim()
    .split("\n")
  const columns = header!.split(",")
  const value = (column: string, cell: string) =>
    /^(at|expires)$/.test(column) ? (+cell % 1e5) * 100 : /^\d+$/.test(cell) ? +cell : cell
  const rows = lines.map((line): any =>
    Object.fromEntries(line.split(",").map((cell, i) => [columns[i], value(columns[i]!, cell)]))
  )
  // Coarse prices make ties.
  for (const row of rows) if (row.price) row.price = Math.ceil(row.price / 1e7)
  return { rows, text: [header, ...rows.map((row) => Object.values(row).join())].join("\n") }
}

const files = { person: read("person"), auction: read("auction"), bid: read("bid"), side: read("side") }
const [people, auctions, bids] = [files.person.rows, files.auction.rows, files.bid.rows]

const groups = (rows: Array<any>, key: (row: any) => unknown) => {
  const all = new Map<unknown, Array<any>>()
  for (const row of rows) all.set(key(row), [...(all.get(key(row)) ?? []), row])
  return [...all.values()]
}
const greatest = (rows: Array<any>, name: string) => {
  const most = Math.max(...rows.map((row) => row[name]))
  return rows.filter((row) => row[name] === most)
}
const window = ({ at }: any) => at - (at % 10_000)
const whole = ({ at, auction, bidder, channel, extra, price, url }: any) => [
  auction,
  bidder,
  price,
  channel,
  url,
  at,
  extra
]

const models: Record<string, () => Array<Array<unknown>>> = {
  q3: () =>
    auctions.flatMap(({ category, id, seller }) =>
      people
        .filter((own) => own.id === seller && category === 10 && ["OR", "ID", "CA"].includes(own.state))
        .map(({ city, name, state }) => [name, city, state, id])
    ),
  q4: () =>
    groups(auctions, ({ category }) => category).map((own) => {
      const won = own.flatMap(({ at, expires, id }) =>
        greatest(
          bids.filter((bid) => bid.auction === id && bid.at >= at && bid.at <= expires),
          "price"
        ).slice(0, 1)
      )
      return [own[0].category, Math.round(won.reduce((sum, { price }) => sum + price, 0) / won.length)]
    }),
  q5: () =>
    Array.from({ length: 40 }, (_, n) => n * 2000).flatMap((end) => {
      const counts = groups(
        bids.filter(({ at }) => at >= end - 10_000 && at < end),
        ({ auction }) => auction
      )
      return greatest(counts, "length").map((own) => [own[0].auction, own.length])
    }),
  q7: () =>
    groups(bids, window)
      .flatMap((own) => greatest(own, "price"))
      .map(({ at, auction, bidder, extra, price }) => [auction, price, bidder, at, extra]),
  q8: () =>
    people
      .filter((own) => auctions.some((auction) => auction.seller === own.id && window(auction) === window(own)))
      .map((own) => [own.id, own.name, window(own)]),
  q11: () =>
    groups(bids, ({ bidder }) => bidder).flatMap((own) => {
      const starts = own.filter(({ at }, i) => i === 0 || at - own[i - 1].at > 10_000)
      const sessions = groups(own, ({ at }) => starts.findLast((start) => start.at <= at))
      return sessions.map((session) => [session[0].bidder, session.length, session[0].at, session.at(-1).at])
    }),
  q13: () =>
    bids.map(({ at, auction, bidder, price }) => [auction, bidder, price, at, files.side.rows[auction % 10_000].value]),
  q18: () => groups(bids, ({ auction, bidder }) => `${auction} ${bidder}`).map((own) => whole(own.at(-1))),
  q19: () =>
    groups(bids, ({ auction }) => auction).flatMap((own) =>
      own
        .sort((a, b) => b.price - a.price)
        .slice(0, 10)
        .map((bid, index) => [...whole(bid), index + 1])
    )
}

test.each(Object.keys(models))("%s", async (name) => {
  const pipeline: Pipeline.Any = (await import(`./bench/nexmark/${name}.ts`)).default
  const read = Object.entries(files).filter(([own]) => own in { ...pipeline.inputs, ...pipeline.tables })
  const output = join(cwd, name)
  await Pipeline.run(pipeline, Object.fromEntries(read.map(([own, { text }]) => [own, { text }])), { output })
  const expected = models[name]!().map((row) => row.join())
  expect(expected.length).toBeGreaterThan(2)
  expect(readFileSync(output, "utf8").trim().split("\n").sort()).toEqual(expected.sort())
})
