import builtIn, * as fs from "node:fs"
import { syncBuiltinESMExports } from "node:module"
import { join } from "node:path"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as Effect from "effect/Effect"
import { describe, expect, it, onTestFinished, vi } from "vitest"
import { Digest } from "../../src/internal/run/checkpoint/Digest.ts"
import { growing } from "../../src/internal/io/growing.ts"
import { lock } from "../../src/internal/io/lock.ts"
import { complete } from "../../src/internal/io/outlet.ts"
import { output } from "../../src/internal/io/output.ts"
import { workFolder } from "../../src/internal/run/spark/folder.ts"
import { sizeOf } from "../checkpoint/support.ts"
import { folder, linemill, shell, start, until } from "../support.ts"
import { read, readAll, scoped, zstdSync } from "./support.ts"

const line = Buffer.from("new\n")
const replace = (path: string, meanwhile = () => {}) =>
  scoped(
    Effect.flatMap(output(path), (outlet) =>
      Effect.all([outlet.write(line), Effect.sync(meanwhile), complete([outlet])])
    )
  )
const modeOf = (path: string) => (fs.statSync(path).mode & 0o7777).toString(8)
const works = (script: string) => shell(`cd "$(mktemp -d)" && trap 'rm -rf "$PWD"' EXIT && ${script}`).code === 0
const isRoot = process.getuid?.() === 0

describe("one run to a file", () => {
  const ways = {
    replacing: (path: string) => output(path),
    growing: (path: string) => growing(path, new Digest()),
    checkpoint: (path: string) => lock(path)
  }
  const pairs = Object.keys(ways).flatMap((a) => Object.keys(ways).map((b) => [a, b] as Array<keyof typeof ways>))
  const refusal = (first: Effect.Effect<unknown, unknown, any>, second: Effect.Effect<unknown, Error, any>) =>
    scoped(Effect.zipRight(first, Effect.flip(second))).then(({ message }) => message)

  it.each(pairs)("%s keeps out %s, by any path, until it ends", async (first, second) => {
    const cwd = folder()
    fs.symlinkSync("out", join(cwd, "link"))
    expect(await refusal(ways[first!](join(cwd, "out")), ways[second!](join(cwd, "link")))).toMatch(
      /link is in use by another run$/
    )
    await scoped(Effect.asVoid(ways[second!](join(cwd, "link"))))
    expect(fs.readdirSync(cwd).filter((name) => name.startsWith("."))).toEqual([])
  })

  it("knows a growing file by a hard link too", async () => {
    const cwd = folder({ out: "" })
    fs.linkSync(join(cwd, "out"), join(cwd, "link"))
    expect(await refusal(ways.growing(join(cwd, "out")), ways.growing(join(cwd, "link")))).toContain("in use")
  })

  it.runIf(process.platform === "linux")("leaves nothing in /tmp when it is killed", async () => {
    const cwd = folder({ in: "2\n1 toro\n" })
    const { child, exited } = start(["run", "sushi", "in", "--follow", "-o", "out"], cwd)
    await until(() => sizeOf(cwd, "out") > 0)
    fs.linkSync(join(cwd, "out"), join(cwd, "link"))
    expect(await refusal(Effect.void, ways.growing(join(cwd, "link")))).toContain("in use")
    child.kill("SIGKILL")
    await exited
    // An older file may have had the same number.
    const { dev, ino } = fs.statSync(join(cwd, "out"), { bigint: true })
    const left = fs.statSync(`/tmp/.${dev}:${ino}.linemill-lock`, { throwIfNoEntry: false })
    expect(left?.mtimeMs ?? 0).toBeLessThan(fs.statSync(join(cwd, "in")).mtimeMs)
  })

  it("locks a long name in a deep folder", async () => {
    const deep = "folder-".repeat(30)
    const path = join(folder({ [`${deep}/in`]: "" }), deep, "n".repeat(255))
    expect(await refusal(output(path), output(path))).toContain("in use")
  })

  it("lets exactly one of many take over from a killed run", async () => {
    const cwd = folder()
    const killed = start(["run", "sushi", "-o", "out"], cwd)
    await until(() => fs.existsSync(join(cwd, ".out.linemill-lock")))
    expect(linemill(["run", "sushi", "--on-error", "skip", "--rejects", "out"], { cwd })).toEqual({
      code: 2,
      stdout: "",
      stderr: "error: the rejects file out is in use by another run\n"
    })
    killed.child.kill("SIGKILL")
    await killed.exited
    const tries = Array.from({ length: 20 }, () => Effect.isSuccess(lock(join(cwd, "out"))))
    expect((await scoped(Effect.all(tries, { concurrency: "unbounded" }))).filter(Boolean)).toHaveLength(1)
    expect(fs.existsSync(join(cwd, ".out.linemill-lock"))).toBe(false)
  })
})

describe("replacing a file", () => {
  it.runIf(works("touch a && setfacl -m u:1:r a")).each([
    ["an entry that gives access", "chmod 600 out; setfacl -m u:1:rw out"],
    ["an entry that denies it", "chmod 644 out; setfacl -m u:1:- out"],
    ["a folder's default", "chmod 640 out; setfacl -d -m u:1:rw ."]
  ])("keeps its access control list: %s", async (_, setUp) => {
    const cwd = folder({ out: "old\n" })
    const before = shell(`${setUp}; getfacl out`, { cwd }).stdout
    await replace(join(cwd, "out"))
    expect([shell("getfacl out", { cwd }).stdout, read(cwd, "out")]).toEqual([before, "new\n"])
  })

  it("writes in private, and keeps permissions that were narrowed meanwhile", async () => {
    const cwd = folder({ out: "old\n" })
    await replace(join(cwd, "out"), () => {
      expect(
        modeOf(
          join(
            cwd,
            fs.readdirSync(cwd).find((name) => name.endsWith(".tmp"))!
          )
        )
      ).toBe("600")
      fs.chmodSync(join(cwd, "out"), 0o4640)
    })
    expect(modeOf(join(cwd, "out"))).toBe("640")
  })

  it("syncs the data before it renames, and the folder after", async () => {
    const cwd = folder({ out: "old\n" })
    const seen: Array<string> = []
    const spy = vi.spyOn(builtIn, "fsync").mockImplementation((fd, done) => {
      const info = fs.fstatSync(fd)
      seen.push(`${info.isFile() ? `${info.size} bytes` : "the folder"} while it is ${read(cwd, "out")}`)
      done(null)
    })
    syncBuiltinESMExports()
    onTestFinished(() => (spy.mockRestore(), syncBuiltinESMExports()))
    await replace(join(cwd, "out"))
    expect(seen).toEqual(["4 bytes while it is old\n", "the folder while it is new\n"])
  })

  it("leaves it as it was when another output cannot be completed", async () => {
    const cwd = folder({ out: "old\n" })
    const both = Effect.all([output(join(cwd, "out")), output("/dev/full", { compression: "gzip" })])
    const error = await scoped(Effect.flip(Effect.flatMap(both, complete)))
    expect([error.message, read(cwd, "out")]).toEqual([expect.stringContaining("no space"), "old\n"])
  })

  it("shows nothing through a hard link", async () => {
    const cwd = folder({ out: "old\n" })
    fs.linkSync(join(cwd, "out"), join(cwd, "link"))
    await replace(join(cwd, "out"))
    expect([read(cwd, "out"), read(cwd, "link")]).toEqual(["new\n", "old\n"])
  })

  it.runIf(isRoot)("keeps its owner and group, or else gives the new group nothing", async () => {
    const path = join(folder({ out: "old\n" }), "out")
    fs.chmodSync(join(path, ".."), 0o777)
    fs.chownSync(path, 1, 2)
    fs.chmodSync(path, 0o660)
    await replace(path)
    expect([fs.statSync(path).uid, fs.statSync(path).gid, modeOf(path)]).toEqual([1, 2, "660"])
    process.seteuid!(1)
    await replace(path).finally(() => process.seteuid!(0))
    expect(modeOf(path)).toBe("600")
  })

  const mounting = "unshare --map-root-user --mount"
  it.runIf(works(`touch a b && ${mounting} mount --bind a b`)).each([
    ["a folder that can be written to", ""],
    ["a read-only folder", "mount --bind sub sub && mount -o remount,bind,ro sub &&"]
  ])("works where it is mounted into %s", (_, setUp) => {
    const cwd = folder({ host: "old and longer\n", "sub/out": "", good: "a;1\n", bad: "a;1\nb\n" })
    const run = (input: string) =>
      shell(
        `${mounting} sh -c '${setUp} mount --bind host sub/out && "$0" "$BIN" run station-stats ${input} -o sub/out' "$0"`,
        { cwd }
      )
    expect([run("bad").code, read(cwd, "host")]).toEqual([1, "old and longer\n"])
    expect([run("good").code, read(cwd, "host")]).toEqual([0, "a=1.0/1.0/1.0\n"])
    expect(fs.readdirSync(join(cwd, "sub"))).toEqual(["out"])
  })

  it.runIf(works(`mkdir a && ${mounting} mount -t tmpfs none a`))("fails where a mounted file's disk fills", () => {
    const cwd = folder({ "small/x": "", out: "", in: Array.from({ length: 2000 }, (_, n) => `s${n};1\n`).join("") })
    const setUp = "mount -t tmpfs -o size=4k none small && touch small/host && mount --bind small/host out"
    const { code, stderr } = shell(`${mounting} sh -c '${setUp} && "$0" "$BIN" run station-stats in -o out' "$0"`, {
      cwd
    })
    expect([code, stderr]).toEqual([4, expect.stringMatching(/out: no space/i)])
  })
})

describe("a growing file", () => {
  it.each<[string, (path: string) => void]>([
    ["moved or deleted", (path) => fs.rmSync(path)],
    ["replaced", (path) => (fs.renameSync(path, `${path}.1`), fs.writeFileSync(path, line))],
    ["truncated", (path) => fs.truncateSync(path)],
    ["something else is writing", (path) => fs.appendFileSync(path, "x")]
  ])("fails at its next write, seal or sync: %s", async (cause, change) => {
    const path = join(folder({ out: "old\n" }), "out")
    const errors = await scoped(
      Effect.gen(function* () {
        const file = yield* growing(path, new Digest())
        yield* Effect.all([file.cutBack, file.write(line), file.seal])
        change(path)
        return yield* Effect.forEach([file.seal, file.sync, file.commit, file.write(line)], Effect.flip)
      })
    )
    expect(errors.map(({ description }) => description)).toEqual(Array(4).fill(expect.stringContaining(cause)))
  })

  it.each(zstdSync ? ["out.gz", "out.zst"] : ["out.gz"])("can be read after each seal, and when empty: %s", (name) => {
    const path = join(folder(), name)
    return scoped(
      Effect.gen(function* () {
        const file = yield* growing(path, new Digest())
        for (const [step, text] of [
          [file.commit, ""],
          [file.write(line), "new\n"],
          [file.write(line), "new\nnew\n"]
        ] as const) {
          yield* Effect.zipRight(step, file.seal)
          expect(yield* Effect.promise(() => readAll(path))).toEqual({ text })
        }
      })
    )
  })
})

it.each(["o.parquet", "o.XLSX", "o.zip", "o.csv.bz2", "o.xz", "o.tar.gz"])("refuses to write %s", async (name) => {
  const cwd = folder()
  expect(await scoped(Effect.flip(output(join(cwd, name))))).toMatchObject({ _tag: "Refused" })
  expect(fs.readdirSync(cwd)).toEqual([])
})

it("keeps a checkpoint to its owner, whatever the old one allowed", () => {
  const script = `umask 0; go() { linemill run station-stats in -o out --checkpoint saved; ls -l saved | cut -c-10; }
    go; chmod 644 saved; echo 'b;2' >> in; go`
  expect(shell(script, { cwd: folder({ in: "a;1\n" }) }).stdout).toBe("-rw-------\n-rw-------\n")
})

it("keeps Spark's work folder to its owner", async () => {
  const mode = Effect.map(workFolder(join(folder(), "out")), modeOf)
  expect(await scoped(Effect.provide(mode, NodeFileSystem.layer))).toBe("700")
})
