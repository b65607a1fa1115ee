// What a writer adds to a file after it has been rotated, and what each generation has of its own.
import { setTimeout as sleep } from "node:timers/promises"
import { Effect } from "effect"
import { Field, Format } from "linemill"
import { describe, expect, it } from "vitest"
import { echoing, logIn, SEVERAL_POLLS, skipTime, words } from "./following.ts"
import { read } from "./support.ts"

const MINUTE = 60_000

describe("late lines", () => {
  it("come first while the new file is empty, and are read once whole after that", async () => {
    const log = logIn("a\n")
    const run = await log.follow().sees("a")
    log.script("rotate")
    await sleep(SEVERAL_POLLS)
    log.script("echo b >> app.log.1; add c")
    await run.sees("a b c")
    log.script("printf d >> app.log.1; add e")
    await run.sees("a b c e")
    log.script("exec >> app.log.1; rm app.log.1; echo d")
    await run.sees("a b c e dd")
  })

  it.each([[""], ["mv app.log.1 anything"], ["gzip app.log.1"], ["rotate"]])(
    "are read on a resume, after: %s",
    async (change) => {
      const log = logIn("a\n")
      const run = await log.follow().sees("a")
      log.script("rotate; add b")
      await (await run.sees("a b")).stop()
      log.script(`add d; sleep 0.01; echo c >> app.log.1; ${change}`)
      expect(await log.finish()).toBe("a b c d")
    }
  )

  it("are refused where their file is gone with half a line in it", async () => {
    const log = logIn("a\n")
    const run = await log.follow().sees("a")
    log.script("rotate; add b")
    await run.sees("a b")
    log.script("printf c >> app.log.1; add d")
    await (await run.sees("a b d")).stop()
    log.script("rm app.log.1")
    expect(await log.finish()).toContain("an earlier generation is gone")
    await log.follow({ acceptGap: true }).sees("a b d")
  })

  it("are refused at the next rotation, if they come after an hour's quiet", async () => {
    const log = logIn("a\n")
    const run = await log.follow().sees("a")
    log.script("rotate; add b")
    await run.sees("a b")
    skipTime(61 * MINUTE)
    await sleep(SEVERAL_POLLS)
    log.script("echo c >> app.log.1; rotate; add d")
    expect(await run.fails()).toContain("app.log.2 has new lines")
  })
})

describe("half a line in a rotated file", () => {
  const cut = async (text: string | Uint8Array = "a\nb") => {
    const log = logIn(text)
    const run = await log.follow().sees("a")
    log.script("rotate; add c")
    return { log, run: await run.sees("a b c") }
  }

  it("is waited for", async () => {
    const log = logIn("a\nb")
    const run = await log.follow().sees("a")
    log.script("rotate")
    await sleep(600)
    log.script("add c; echo b >> app.log.1")
    await run.sees("a bb c")
  })

  it("may still get its line break", async () => {
    const { log, run } = await cut()
    log.script("printf '\\r\\nd\\ne e\\n' >> app.log.1")
    expect(await run.fails()).toContain("app.log.1:4")
    expect(log.output()).toBe("a b c d")
  })

  it.each([
    ["UTF-8", "a\nb", "b\\nd\\n"],
    ["UTF-16", Buffer.from("\ufeffa\nb", "utf16le"), "b\\0\\n\\0d\\0\\n\\0"]
  ])("stops the run if it grows after it was read: %s", async (_, text, more) => {
    const { log, run } = await cut(text)
    log.script(`printf '${more}' >> app.log.1`)
    expect(await run.fails()).toContain("app.log.1:2: this line was read unfinished")
    expect(await log.finish()).toContain("was read unfinished")
    await log.follow({ acceptGap: true }).sees("a b c d")
  })

  it("has its addition skipped, reported and kept once", async () => {
    const { log, run } = await cut()
    await run.stop()
    log.script("printf 'x\\nd\\n' >> app.log.1")
    const tags: Array<string> = []
    const onBadLines = (found: ReadonlyArray<any>) =>
      Effect.sync(() => void tags.push(...found.map(({ _tag }) => _tag)))
    for (const _ of [1, 2]) expect(await log.finish({ onBadLines, rejects: log.at("rejects") })).toBe("a b c d")
    expect([tags, read(log.cwd, "rejects")]).toEqual([["LineContinued"], "x\n"])
  })
})

describe("each generation", () => {
  it("has its own header, and needs none if it is empty", async () => {
    const log = logIn("", "create", echoing(Format.csv(Format.line("Row", { x: Field.int(), y: Field.int() }))))
    const run = await log.follow().sees("")
    log.script("rotate; add x,y 1,2; rotate; rotate; add 'y;x' '4;3'")
    await run.sees("1|2 3|4")
    log.script("echo 5,6 >> app.log.2")
    await (await run.sees("1|2 3|4 5|6")).stop()
    expect(await log.finish()).toBe("1|2 3|4 5|6")
  })

  it("is held to its count", async () => {
    const log = logIn("2\na\n", "copytruncate", echoing(Format.counted(words.input)))
    const run = await log.follow().sees("a")
    log.script("rotate; add 1 b")
    expect(await run.fails()).toMatch(/app\.log\.1:3.*ends after 1/)
  })

  it.each(["create", "copytruncate"])("gives an event of several lines once it is whole: %s", async (style) => {
    const entry = Format.log("# {text}", Format.line("Entry", { text: Field.text() }))
    const log = logIn("# a\nb\n# c\n", style, echoing(Format.multiline(entry, { start: /^#/ })))
    await (await log.follow().sees("a b")).kill()
    log.script("add d")
    const run = log.follow()
    await sleep(SEVERAL_POLLS)
    log.script("add e; rotate; add '# f'")
    await (await run.sees("a b c d e")).stop()
    log.script("add g")
    expect(await log.finish()).toBe("a b c d e f g")
    log.script("add h")
    expect(await log.finish({ onProgress: ({ outputs }) => expect(outputs).toBeLessThan(4) })).toBe("a b c d e f g h")
  })

  it("goes on in the year that the one before it reached", async () => {
    const at = Field.timestamp("%m-%dT%H:%M:%S", { since: "2025-01" })
    const log = logIn("12-31T00:00:00\n01-01T00:00:00\n", "create", echoing(Format.line("At", { at })))
    const times = ["2025-12-31", "2026-01-01", "2026-01-02"].map((text) => Date.parse(text))
    await (await log.follow().sees(times.slice(0, 2).join(" "))).stop()
    log.script("rotate; add 01-02T00:00:00")
    expect(await log.finish()).toBe(times.join(" "))
  })
})
