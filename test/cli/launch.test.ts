import { execFileSync } from "node:child_process"
import { chmodSync, existsSync, readdirSync, rmSync, statSync, truncateSync, utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { BadArgument, SystemError } from "@effect/platform/Error"
import { describe, expect, it } from "vitest"
import { withFlags } from "../../src/cli/flagNames.ts"
import * as standIn from "../../src/cli/platformError.ts"
import { folder, linemill } from "../support.ts"

describe("compiled code", () => {
  const cached = (plates = 1) => {
    const home = folder()
    const env = { ...process.env, XDG_CACHE_HOME: home, NODE_DISABLE_COMPILE_CACHE: "" }
    const run = () =>
      expect(
        linemill(["run", "sushi"], { env, input: `${plates}\n${"1 toro\n".repeat(plates)}`, timeout: 20_000 })
      ).toEqual({
        code: 0,
        stdout: "-1\n".repeat(plates),
        stderr: ""
      })
    run()
    const cache = join(home, "linemill")
    const files = readdirSync(cache).map((name) => join(cache, name))
    expect(files.length).toBeGreaterThan(0)
    return { cache, files, run }
  }

  // A long input changes V8's settings on the way.
  it.each([1, 250_000])("is kept for this Node alone, and then used, by runs of %i lines", (plates) => {
    const { files, run } = cached(plates)
    const inodes = () => files.map((file) => statSync(file).ino)
    const before = inodes()
    run()
    expect(inodes()).toEqual(before)
    for (const file of files) expect(file).toContain(process.version)
  })

  it("is removed, the oldest first, once there is too much of it", () => {
    const { cache, files, run } = cached()
    const older = Array.from({ length: 100 }, (_, age) => join(cache, `older-${age}`))
    for (const [age, file] of older.entries()) {
      writeFileSync(file, "")
      if (age === 98) truncateSync(file, 32 << 20)
      utimesSync(file, 1000 - age, 1000 - age)
    }
    rmSync(files[0]!)
    run()
    expect([...files, ...older].filter((file) => !existsSync(file))).toEqual(older.slice(98))
  })

  it("is not even opened in a folder that others can write to", () => {
    const { cache, files, run } = cached()
    // Whoever opened a named pipe would wait for ever.
    rmSync(files[0]!)
    execFileSync("mkfifo", [files[0]!])
    chmodSync(cache, 0o777)
    run()
  })

  it("is replaced when damaged, except in a folder that others can write to", () => {
    const { cache, files, run } = cached()
    writeFileSync(files[0]!, "damaged")
    chmodSync(cache, 0o777)
    run()
    expect(statSync(files[0]!).size).toBe(7)
    chmodSync(cache, 0o700)
    run()
    expect(statSync(files[0]!).size).toBeGreaterThan(7)
  })
})

it.each([
  ["raise the limit with `maxLineBytes`", "raise the limit with --max-line-bytes"],
  ["`rejects` needs `onBadLines`", "--rejects needs --on-error skip"],
  ["`checkpoint` needs `output`, not `ragged`", "--checkpoint needs -o, not `ragged`"]
])("names flags in %s", (message, shown) => expect(withFlags(message)).toBe(shown))

it.each([
  ["run", "-o", "--stats"],
  ["run", "--checkpoint", "--follow"],
  ["check", "--rejects", "-o"],
  ["spark", "-o", "--"]
])("takes no flag for a file name: %s %s %s", (subcommand, ...flags) => {
  const cwd = folder()
  const { code, stderr } = linemill([subcommand, "sushi", ...flags], { cwd })
  expect([code, stderr, readdirSync(cwd)]).toEqual([2, expect.stringContaining("looks like a flag"), []])
})

it("words the bundle's I/O errors as @effect/platform does", () => {
  const fields = { module: "FileSystem", method: "open", description: "no" } as const
  const system = { ...fields, reason: "NotFound", pathOrDescriptor: "a" } as const
  expect(String(new standIn.SystemError(system))).toBe(String(new SystemError(system)))
  expect(String(new standIn.BadArgument(fields))).toBe(String(new BadArgument(fields)))
})
