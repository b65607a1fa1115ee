import { gunzipSync, gzipSync } from "node:zlib"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { folder, jsonLines, linemill, root, shell, start, until } from "../support.ts"

const sushi = (...args: Array<string>) => ["run", "sushi", ...args]

describe("usage", () => {
  it("prints help, the version and the list to stdout", () => {
    const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"))
    expect(linemill(["--version"])).toEqual({ code: 0, stdout: `${version}\n`, stderr: "" })
    expect(linemill(["run", "--help"])).toMatchObject({ code: 0, stdout: expect.stringContaining("--max-line-bytes") })
    expect(linemill(["list"]).stdout).toMatch(/^bureaucracy .*\n(.*\n)*sushi .*\n/)
  })

  it.each([
    [[], /Usage/],
    [["rnu"], /Did you mean run/],
    [sushi("--encodng", "utf-8"), /Did you mean --encoding/],
    [sushi("--encoding", "klingon"), /WHATWG/],
    [sushi("--max-line-bytes", "0"), /from 1 to/],
    [sushi("--max-line-bytes", "1e3"), /from 1 to/],
    [sushi("--max-line-bytes", `${2 ** 28 + 1}`), /from 1 to 268435456/],
    [sushi("--jobs", "257"), /from 1 to 256/],
    [sushi("--error-format", "xml"), /human, json/],
    [sushi("--rejects", "bad.txt"), /--on-error skip/],
    [sushi("-o", ""), /empty/],
    [["run", "sashimi"], /no pipeline "sashimi".*sushi/]
  ])("refuses %j", (args, message) => {
    expect(linemill(args, { cwd: folder() })).toEqual({ code: 2, stdout: "", stderr: expect.stringMatching(message) })
  })

  it("describes a grammar", () => {
    const { stdout } = linemill(["describe", "sushi"])
    expect(stdout).toContain("0 <seat> <count> <wishes...>")
    expect(stdout).toMatch(/seat +an integer from 1 to 20/)
  })
})

describe("input", () => {
  it("carries the state over several inputs, and starts counts and line numbers again", () => {
    const cwd = folder({ a: "1\n0 7 2 toro toro", c: "2\n1 toro\n1\n" })
    const { code, stderr, stdout } = linemill(sushi("a", "-", "c", "--error-format", "json"), {
      cwd,
      input: "1\n1 toro"
    })
    expect([code, stdout]).toEqual([1, "7\n7\n"])
    expect(jsonLines(stderr)).toMatchObject([{ _tag: "MissingField", source: "c", line: 3, column: 2 }])
  })

  it("reads many small files in order, among others that are large or gzipped", () => {
    const plates = (seat: number, count = 1) => `${count * 3}\n${`0 ${seat} 1 toro\n1 toro\n2 ${seat}\n`.repeat(count)}`
    const seats = Array.from({ length: 70 }, (_, i) => 1 + (i % 19))
    const files: Record<string, string | Uint8Array> = Object.fromEntries(
      seats.map((seat, i) => [`f${i}`, plates(seat)])
    )
    const names = Object.keys(files).with(20, "f20.gz")
    Object.assign(files, { "f20.gz": gzipSync(plates(seats[20]!)), f40: plates(seats[40]!, 60_000), f68: "1\n9" })
    const { code, stderr, stdout } = linemill(sushi(...names, "--error-format", "json"), { cwd: folder(files) })
    const served = seats.slice(0, 68).map((seat, i) => `${seat}\n`.repeat(i === 40 ? 60_000 : 1))
    expect([code, stdout]).toEqual([1, served.join("")])
    expect(jsonLines(stderr)).toMatchObject([{ _tag: "UnknownAction", source: "f68", line: 2 }])
  })

  it("reads pipes, named or not, and redirected files", () => {
    const script = `mkfifo pipe; cat a > pipe & linemill run sushi <(cat a) pipe /dev/stdin < a; cat a | linemill run sushi`
    expect(shell(script, { cwd: folder({ a: "1\n1 toro\n" }) })).toEqual({
      code: 0,
      stdout: "-1\n".repeat(4),
      stderr: ""
    })
  })

  it("answers a line without waiting for more", async () => {
    const { child, exited, seen } = start(sushi())
    child.stdin.write("3\n1 toro\r")
    await until(() => seen.stdout === "-1\n")
    child.stdin.write("\n0 4 1 toro\n1 toro\n")
    await until(() => seen.stdout === "-1\n4\n")
    child.stdin.end()
    expect(await exited).toBe(0)
  })

  it("stops at a bad line while its input is still open", async () => {
    const { child, exited, seen } = start(sushi())
    child.stdin.write("3\n1 toro\n9\n")
    expect([await exited, seen.stdout]).toEqual([1, "-1\n"])
  })

  it.each([
    ["linemill run sushi a missing", "missing: no such file or directory"],
    ["linemill run sushi '*.txt'", "*.txt: no file matches it"],
    ["linemill run sushi < .", "<stdin>: it is a directory"]
  ])("exits 4 for %s", (script, message) => {
    expect(shell(script, { cwd: folder({ a: "1\n1 toro\n" }) })).toEqual({
      code: 4,
      stdout: "",
      stderr: `error: ${message}\n`
    })
  })

  it("reads another encoding, and never replaces a byte", () => {
    const input = Buffer.from("2\nA caf\xe9\x80 1\nN 1\n", "latin1")
    expect(linemill(["run", "bureaucracy", "--encoding", "windows-1252"], { input }).stdout).toBe("café€\n")
    const { code, stderr } = linemill(["run", "bureaucracy"], { input })
    expect(code).toBe(1)
    expect(stderr).toMatch(/not valid utf-8\n.*<stdin>:2:6[^]*--encoding/)
  })

  it("refuses an endless line", () => {
    const { code, stderr } = shell("(echo 1; tr '\\0' x < /dev/zero) | linemill run sushi --error-format json")
    expect(code).toBe(1)
    expect(jsonLines(stderr)).toMatchObject([{ _tag: "LineTooLong", line: 2, limit: 64 << 20 }])
  })
})

describe("the first bad line", () => {
  it("is reported after all the output before it", () => {
    const input = `300001\n${"1 toro\n".repeat(300_000)}0 21 1 toro\n`
    expect(linemill(sushi(), { input })).toEqual({
      code: 1,
      stdout: "-1\n".repeat(300_000),
      stderr: [
        'error: seat must be an integer from 1 to 20, found "21"',
        "       --> <stdin>:300002:3",
        "        |",
        " 300002 | 0 21 1 toro",
        "        |   ^^",
        "        = expected: 0 <seat> <count> <wishes...>\n"
      ].join("\n")
    })
  })

  it.each(["human", "json"])("is clipped and cannot drive the terminal (%s)", (format) => {
    const name = "\x1b[31m.txt"
    const cwd = folder({ [name]: `1\n2 \x1b]0;\x07\u009b\u202e${"x".repeat(5000)}\n` })
    const { stderr } = linemill(sushi(name, "--error-format", format), { cwd })
    expect(stderr).toContain("\\u001b")
    expect(stderr.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u)
    expect(stderr.length).toBeLessThan(700)
  })

  it("puts the carets under wide characters", () => {
    expect(linemill(sushi(), { input: "1\n1 鮪 海老\n" }).stderr).toContain(" 2 | 1 鮪 海老\n   |      ^^^^\n")
  })
})

describe("gzip", () => {
  const text = `400000\n${Array.from({ length: 400_000 }, (_, i) => `A duck${i} ${i + 1}\nN ${i + 1}\n`)
    .slice(0, 200_000)
    .join("")}`
  const expected = Array.from({ length: 200_000 }, (_, i) => `duck${i}\n`).join("")
  const whole = gzipSync(text)

  it("reads every member, and writes a file that gzip reads", () => {
    const members = Buffer.concat([
      gzipSync(text.slice(0, 1001)),
      gzipSync(""),
      gzipSync(text.slice(1001)),
      Buffer.alloc(700_000)
    ])
    const cwd = folder({ "in.GZ": members })
    expect(linemill(["run", "bureaucracy", "in.GZ", "-o", "out.gz"], { cwd })).toEqual({
      code: 0,
      stdout: "",
      stderr: ""
    })
    expect(gunzipSync(readFileSync(join(cwd, "out.gz"))).toString()).toBe(expected)
  })

  it("writes a valid file when there is no output", () => {
    const cwd = folder()
    expect(linemill(sushi("-o", "out.gz"), { cwd, input: "0\n" }).code).toBe(0)
    expect(gunzipSync(readFileSync(join(cwd, "out.gz")))).toHaveLength(0)
  })

  it("delivers the whole lines of a cut-off file, and never its half line", () => {
    const stored = gzipSync("3\n0 14 1 toro\n1 toro\n2 14\n", { level: 0 })
    const cwd = folder({ "cut.gz": stored.subarray(0, stored.indexOf("2 14") + 3) })
    expect(linemill(sushi("cut.gz"), { cwd })).toEqual({
      code: 4,
      stdout: "14\n",
      stderr: "error: cut.gz: broken gzip data: unexpected end of file\n"
    })
  })

  it.each([
    ["is cut off", whole.subarray(0, whole.length >> 1)],
    ["lacks its checksum", whole.subarray(0, -3)],
    ["is empty", Buffer.alloc(0)],
    ["is plain text", Buffer.from(text)],
    ["has text after it", Buffer.concat([whole, Buffer.from("N 1\n")])],
    ["has a member after padding", Buffer.concat([whole, Buffer.alloc(9), gzipSync("N 1\n")])]
  ])("exits 4 for a file that %s", (_, bytes) => {
    const { code, stderr, stdout } = linemill(["run", "bureaucracy", "in.gz"], { cwd: folder({ "in.gz": bytes }) })
    expect([code, stderr]).toEqual([4, expect.stringMatching(/^error: in\.gz: .*gzip.*\n$/)])
    expect(expected.startsWith(stdout)).toBe(true)
  })
})

it("stops with the cause and the remedy when the state outgrows the heap", () => {
  const script = `awk 'BEGIN { print 99999999; for (i = 1; ; i++) print "A duck" i, i }' | NODE_OPTIONS=--max-old-space-size=64 linemill run bureaucracy`
  expect(shell(script)).toMatchObject({
    code: 4,
    stderr: expect.stringMatching(/outgrown memory.*--max-old-space-size=128/)
  })
})
