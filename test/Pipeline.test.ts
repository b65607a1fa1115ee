import { execFileSync } from "node:child_process"
import { closeSync, createReadStream, openSync, statSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Readable } from "node:stream"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import type { FileSystem } from "@effect/platform/FileSystem"
import { describe, expect, it } from "@effect/vitest"
import { Cause, Chunk, Deferred, Effect, Fiber, Sink as Sinks, Stream } from "effect"
import { Diagnostic, Field, Format, Machine, Pipeline, Sink, Source } from "linemill"
import bureaucracy from "linemill/pipelines/bureaucracy"
import orderBook from "linemill/pipelines/order-book"
import sushi from "linemill/pipelines/sushi"
import { openFiles } from "./files/support.ts"
import { folder, root } from "./support.ts"

const day = "3\n0 7 1 toro\n1 toro\n1 toro\n"
/** A file is held open only if it is too large to read at once. */
const padded = (text: string) => text + "\n".repeat(1 << 20)
const collect = <A, E, R>(stream: Stream.Stream<A, E, R>) => Effect.map(Stream.runCollect(stream), Chunk.toArray)
const pushTo = <A>(seen: Array<A>) => Sinks.forEach((value: A) => Effect.sync(() => seen.push(value)))

/** Runs with a count of the regular files that have been opened since and are still open. */
const watchingFiles = <A, E>(test: (open: () => number) => Effect.Effect<A, E, FileSystem>) =>
  Effect.suspend(() => {
    const before = openFiles()
    return test(() => openFiles() - before)
  }).pipe(Effect.provide(NodeFileSystem.layer))

describe("as a Stream", () => {
  it.effect("runs twice, each time from the initial state", () => {
    const seats = Source.file(join(folder({ day: padded(day) }), "day")).pipe(Pipeline.transform(sushi))
    return watchingFiles((open) =>
      Effect.gen(function* () {
        expect([yield* collect(seats), yield* collect(seats), open()]).toEqual([[7, -1], [7, -1], 0])
      })
    )
  })

  it.effect("gives the same as its three stages", () =>
    Effect.gen(function* () {
      const source = Source.text("type,symbol,id,side,price,quantity\nlimit,a,1,buy,2,5\nlimit,a,2,sell,1.5,3\n")
      const lines = yield* collect(
        source.pipe(
          Format.parse(orderBook.input),
          Machine.transform(orderBook.machine),
          Format.print(orderBook.output!)
        )
      )
      expect(lines).toEqual(["symbol,buy_id,sell_id,price,quantity", "A,1,2,2.00,3"])
      expect(Buffer.concat(yield* collect(source.pipe(Pipeline.render(orderBook)))).toString()).toBe(
        `${lines.join("\n")}\n`
      )
    })
  )

  it.effect("fails with a tagged error after the earlier outputs, and closes its file", () => {
    const path = join(folder({ day: padded("3\n1 a\n2 21\n1 a\n") }), "day")
    return watchingFiles((open) =>
      Effect.gen(function* () {
        const caught = Source.file(path).pipe(
          Pipeline.transform(sushi),
          Stream.catchTag("InvalidField", ({ column, field, line, source }) =>
            Stream.make(`${source}:${line}:${column} ${field}`)
          )
        )
        expect([yield* collect(caught), open()]).toEqual([[-1, `${path}:3:3 seat`], 0])
      })
    )
  })

  it.effect("closes its files and keeps the old output when interrupted", () => {
    const cwd = folder({ day: padded(day), out: "old" })
    return watchingFiles((open) =>
      Effect.gen(function* () {
        const reached = yield* Deferred.make<void>()
        const fiber = yield* Source.file(join(cwd, "day")).pipe(
          Pipeline.transform(sushi),
          Stream.tap(() => Effect.zipRight(Deferred.succeed(reached, undefined), Effect.never)),
          Stream.run(Sink.file(join(cwd, "out"))),
          Effect.fork
        )
        yield* reached
        expect(open()).toBe(2)
        yield* Fiber.interrupt(fiber)
        expect([open(), readdirSync(cwd), readFileSync(join(cwd, "out"), "utf8")]).toEqual([0, ["day", "out"], "old"])
      })
    )
  })

  it.effect("never reads the half line of a source that fails", () =>
    Effect.gen(function* () {
      const seen: Array<number> = []
      const broken = Stream.concat(Source.text("2\n1 a\n1 a"), Stream.fail("unplugged"))
      expect(yield* broken.pipe(Pipeline.transform(sushi), Stream.run(pushTo(seen)), Effect.flip)).toBe("unplugged")
      expect(seen).toEqual([-1])
    })
  )

  it.effect("makes a throw a defect that names its line, after the chunk's earlier outputs", () =>
    Effect.gen(function* () {
      const machine = Machine.mapOutputs(sushi.machine, (seat) => (seat < 0 ? JSON.parse("{") : seat))
      const seen: Array<number> = []
      const run = Source.text(day).pipe(
        Pipeline.transform(Pipeline.make({ name: "x", input: sushi.input, machine })),
        Stream.run(pushTo(seen))
      )
      const [defect] = Cause.defects(yield* Effect.flip(Effect.sandbox(run)))
      expect([seen, defect instanceof Diagnostic.PipelineThrew && defect.line]).toEqual([[7], 4])
    })
  )

  it.effect("streams diagnostics and rejects to sinks", () => {
    const cwd = folder()
    const seen: Array<Diagnostic.Report> = []
    return Effect.gen(function* () {
      const skip = { diagnostics: pushTo(seen), rejects: Sink.file(join(cwd, "bad")) }
      expect(yield* collect(Source.text("3\n9\n1 a\n2 0").pipe(Pipeline.transform(sushi, { skip })))).toEqual([-1])
      expect(seen).toMatchObject([
        { _tag: "UnknownAction", line: 2 },
        { _tag: "InvalidField", line: 4 }
      ])
      expect(readFileSync(join(cwd, "bad"), "utf8")).toBe("9\n2 0\n")
    }).pipe(Effect.provide(NodeFileSystem.layer))
  })

  it.effect("keeps chunks small where outputs are long", () =>
    Effect.gen(function* () {
      const text = `1001\nA ${"d".repeat(100_000)} 1\n${"N 1\n".repeat(1000)}`
      const sizes = yield* collect(
        Source.text(text).pipe(Pipeline.transform(bureaucracy), Stream.chunks, Stream.map(Chunk.size))
      )
      expect([Math.max(...sizes), sizes.reduce((a, b) => a + b)]).toEqual([3, 1000])
    })
  )
})

describe("one element at a time", () => {
  const singly = (count: number) => Stream.range(1, count).pipe(Stream.mapEffect(Effect.succeed))

  it.effect("answers each action before it asks for the next", () =>
    Effect.gen(function* () {
      const log: Array<number> = []
      yield* singly(3).pipe(
        Stream.tap((n) => Effect.sync(() => log.push(n))),
        Machine.transform(Machine.fromStep({ initial: 0, step: (state, n: number) => Machine.emit(state, -n) })),
        Stream.run(pushTo(log))
      )
      expect(log).toEqual([1, -1, 2, -2, 3, -3])
    })
  )

  /** The sizes that the files of a folder go through while a sink is writing. */
  const sizesIn = (cwd: string, path: string, count: number) => {
    const sizes = new Set<number>()
    const look = () => {
      for (const entry of readdirSync(cwd, { withFileTypes: true }))
        if (entry.isFile()) sizes.add(statSync(join(cwd, entry.name)).size)
    }
    return singly(count).pipe(
      Stream.tap((n) => Effect.sync(() => (n < 5 || n % 1000 === 0) && look())),
      Stream.run(Sink.file(path)),
      Effect.map(() => [...sizes]),
      Effect.provide(NodeFileSystem.layer)
    )
  }

  it.effect("saves up a bounded amount for a file, and nothing for a descriptor", () =>
    Effect.gen(function* () {
      const [cwd, other] = [folder(), folder()]
      expect(yield* sizesIn(cwd, join(cwd, "out"), 50_000)).toHaveLength(2)
      expect(readFileSync(join(cwd, "out"), "utf8")).toBe(
        Array.from({ length: 50_000 }, (_, i) => `${i + 1}\n`).join("")
      )
      const fd = openSync(join(other, "out"), "w")
      expect(yield* sizesIn(other, `/dev/fd/${fd}`, 3)).toEqual([0, 2, 4])
      closeSync(fd)
    })
  )
})

describe("routing", () => {
  const numbers = (count: number) =>
    Stream.range(1, count, 1).pipe(
      Stream.map((value) => ({ _tag: value % 2 === 0 ? ("even" as const) : ("odd" as const), value }))
    )

  it.effect("gives each sink its outputs, and returns each one's result", () =>
    Effect.gen(function* () {
      expect(
        yield* Stream.run(numbers(9), Sink.routeValues({ even: Sinks.sum, odd: Sinks.head<number>() }))
      ).toMatchObject({
        even: 20,
        odd: { value: 1 }
      })
    })
  )

  it.live("goes at the pace of the slowest sink", () =>
    Effect.gen(function* () {
      let produced = 0
      const leads: Array<number> = []
      const slow = Sinks.forEach((value: number) =>
        Effect.delay(
          Effect.sync(() => leads.push(produced - value)),
          1
        )
      )
      yield* numbers(20).pipe(
        Stream.tap(() => Effect.sync(() => produced++)),
        Stream.run(Sink.routeValues({ even: slow, odd: Sinks.drain }))
      )
      expect(leads).toEqual(Array(10).fill(0))
    })
  )

  it.effect("fails with one sink while another is stalled on the same chunk", () =>
    Effect.gen(function* () {
      const sinks = { odd: Sinks.forEach(() => Effect.never), even: Sinks.forEach(() => Effect.fail("sink")) }
      expect(yield* Effect.flip(Stream.run(Stream.rechunk(numbers(4), 4), Sink.route(sinks)))).toBe("sink")
    })
  )

  it.effect("leaves no file when the stream or another sink fails", () => {
    const cwd = folder()
    const even = Sink.file(join(cwd, "even"))
    return Effect.gen(function* () {
      const failing = Stream.concat(numbers(4), Stream.fail("source"))
      expect(yield* Effect.flip(Stream.run(failing, Sink.route({ even, odd: Sinks.drain })))).toBe("source")
      const odd = Sinks.forEach(() => Effect.fail("sink"))
      expect(yield* Effect.flip(Stream.run(numbers(4), Sink.route({ even, odd })))).toBe("sink")
      expect(readdirSync(cwd)).toEqual([])
    }).pipe(Effect.provide(NodeFileSystem.layer))
  })
})

describe("without Effect", () => {
  it("runs over a path, a string, and Node and web streams", async () => {
    const path = join(folder({ day }), "day")
    const inputs = [{ path }, { text: day }, createReadStream(path, "utf8"), Readable.toWeb(createReadStream(path))]
    for (const input of inputs) expect(await Pipeline.run(sushi, input)).toEqual([7, -1])
  })

  it("joins a character that a stream of strings has split", async () => {
    expect(await Pipeline.run(bureaucracy, Readable.from("2\nA 🦆 1\nN 1".split("")))).toEqual(["🦆"])
  })

  it("writes to a file, calling back with each bad line", async () => {
    const output = join(folder(), "out")
    const lines: Array<number> = []
    const summary = await Pipeline.run(
      sushi,
      { text: "2\nx\n1 a\n" },
      { output, onBadLine: async ({ line }) => lines.push(line) }
    )
    expect(summary).toMatchObject({ lines: 3, outputs: 1, badLines: { UnknownAction: 1 } })
    expect([lines, readFileSync(output, "utf8")]).toEqual([[2], "-1\n"])
  })

  it("prints values without a format exactly", async () => {
    const input = Format.line("N", { n: Field.bigint() })
    const machine = Machine.make(input, {
      initial: 0,
      on: { N: (s, { n }) => Machine.emitAll(s, [n, 0.5, { n: [n] }, true]) }
    })
    const output = join(folder(), "out")
    await Pipeline.run(Pipeline.make({ name: "n", input, machine }), { text: "9007199254740993" }, { output })
    expect(readFileSync(output, "utf8")).toBe('9007199254740993\n0.5\n{"n":[9007199254740993]}\ntrue\n')
  })

  it("throws the diagnostic itself, after the outputs before it", async () => {
    const seen: Array<number> = []
    const error = await (async () => {
      for await (const seat of Pipeline.iterate(sushi, { text: "2\n1 a\n2 x\n" })) seen.push(seat)
    })().catch((thrown: unknown) => thrown)
    expect([seen, error instanceof Error, Diagnostic.isDiagnostic(error) && error._tag]).toEqual([
      [-1],
      true,
      "InvalidField"
    ])
    await expect(Pipeline.run(sushi, { path: "/nowhere/day" })).rejects.toMatchObject({
      _tag: "SystemError",
      reason: "NotFound"
    })
  })

  it("answers each line of a generator in turn, up to its failure", async () => {
    const log: Array<unknown> = []
    async function* lines() {
      for (const line of ["9\n", "1 a\n", "x\n", "1 b\n"]) {
        log.push(line)
        yield line
      }
      throw new Error("unplugged")
    }
    const seats = Pipeline.iterate(sushi, lines(), { onBadLine: ({ _tag }) => log.push(_tag) })
    await expect(async () => {
      for await (const seat of seats) log.push(seat)
    }).rejects.toMatchObject({ _tag: "SystemError", description: "unplugged" })
    expect(log).toEqual(["9\n", "1 a\n", -1, "x\n", "UnknownAction", "1 b\n", -1])
  })

  it("reads only as far as the loop goes, and closes the input when it is left", async () => {
    let chunks = 0
    let closed = false
    async function* endless() {
      try {
        for (yield "999999999\n"; ; chunks++) yield "1 a\n"
      } finally {
        closed = true
      }
    }
    let taken = 0
    for await (const seat of Pipeline.iterate(sushi, endless())) if ((taken -= seat) === 5) break
    expect([closed, chunks < 8]).toEqual([true, true])
  })
})

describe("runs of one pipeline", () => {
  const header = "type,symbol,id,side,price,quantity\n"
  const trade = (id: string) => [{ _tag: "Trade", symbol: "A", buy_id: id, sell_id: "s", price: 100, quantity: 1 }]
  const orders = (id: string) => `limit,a,s,sell,1,1\nlimit,a,${id},buy,1,1\n`

  it("owe nothing to the run before, wherever that stopped", async () => {
    const reordered = "id;quantity;price;side;symbol;type\ns;1;1;sell;a;limit\nb;1;1;buy;a;limit"
    for (const text of [`${header}limit,a,"open\n`, `${header}\n\nlimit`, "no,header\n", ""]) {
      await expect(Pipeline.run(orderBook, { text })).rejects.toHaveProperty("source", "<text>")
      expect(await Pipeline.run(orderBook, { text: reordered })).toEqual(trade("b"))
    }
    await expect(Pipeline.run(orderBook, { text: `${header}x` })).rejects.toMatchObject({ line: 2 })
  })

  it("keep their own limits", async () => {
    const id = "line\n".repeat(30).trim()
    const text = header + orders(`"${id}"`)
    expect(await Pipeline.run(orderBook, { text })).toEqual(trade(id))
    await expect(Pipeline.run(orderBook, { text }, { maxLineBytes: 64 })).rejects.toMatchObject({ line: 3 })
    expect(await Pipeline.run(orderBook, { text })).toEqual(trade(id))
  })

  it("can be under way at once", async () => {
    await Pipeline.run(orderBook, { text: header })
    async function* slowly(id: string) {
      yield* header + orders(id)
    }
    const ids = ["x", "yy", "zzz"]
    expect(await Promise.all(ids.map((id) => Pipeline.run(orderBook, slowly(id))))).toEqual(ids.map(trade))
  })
})

it("keeps nothing of runs that have ended, in a program that never returns to the event loop", () => {
  const script = `import { Field, Format } from "linemill"
    let count = 0
    for (let i = 0; i < 600; i++) count += Format.fromText(Format.line("A", { a: Field.word(), b: Field.word() }), "a b").right.length
    console.log(count)`
  const args = ["--max-old-space-size=100", "--input-type=module", "--eval", script]
  expect(execFileSync(process.execPath, args, { cwd: root, encoding: "utf8" })).toBe("600\n")
})
