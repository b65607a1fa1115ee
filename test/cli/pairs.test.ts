// Every pair of a subcommand's options gives the plain run's bytes, or is refused by name. The pairs take turns on a
// keyed and an unkeyed pipeline; ALL_PAIRS=1 tries each on both.
import { describe, expect, it } from "vitest"
import { HEADER, read, TRADES } from "../checkpoint/support.ts"
import { folder, linemill, start, until } from "../support.ts"

/** `bad` is a line to put between `head` and `tail`, in runs that skip. */
const subjects = [
  {
    name: "order-book",
    isKeyed: true,
    head: `${HEADER}limit,A,s,sell,1,5\nlimit,B,s,sell,2,5\n`,
    bad: "cancel,B,x,,,\n",
    tail: "limit,B,b,buy,2,1\nlimit,A,b,buy,1,2\n",
    output: `${TRADES}B,b,s,2.00,1\nA,b,s,1.00,2\n`
  },
  { name: "bureaucracy", isKeyed: false, head: "2\nA ann 7\n", bad: "N 8\n", tail: "N 7\n", output: "ann\n" }
]

/** Each option, and then those that it cannot do without. */
const reading = ["--error-format json", "--encoding windows-1252", "--max-line-bytes 40", "--memory 1M"]
const working = [...reading, "--jobs 2", "--stats", "--no-progress"]
const optionsOf = {
  run: [
    ...working,
    "--output out",
    "--on-error skip",
    "--rejects rejects --on-error skip",
    "--checkpoint saved --output out",
    "--checkpoint-every 0 --checkpoint saved --output out",
    "--follow",
    "--accept-gap --follow --checkpoint saved --output out"
  ],
  check: [...working, "--rejects rejects"],
  state: [...reading, "--on-error skip", "--at-line 2", "--checkpoint saved"]
}

/** These need other pipelines or files, and have tests of their own. */
const everywhere = ["--input", "--param", "--compression", "--state-dir", "--help"]
const apart: Record<string, Array<string>> = { run: ["--output-compression", "--idle"] }

const plainStates: Record<string, string> = {}

const nameOf = (option: string) => option.split(" ")[0]!

describe.each(Object.entries(optionsOf))("%s", (command, options) => {
  it("has no other options", () => {
    const listed = linemill([command, "--help"]).stdout.match(/(?<=^ {2}(-\w, )?)--[\w-]+/gm)
    expect(listed?.toSorted()).toEqual([...options.map(nameOf), ...everywhere, ...(apart[command] ?? [])].toSorted())
  })

  const trials = options.flatMap((first, i) =>
    options
      .slice(i + 1)
      .flatMap((second, j) =>
        subjects
          .filter((_, index) => process.env["ALL_PAIRS"] || (i + j) % 2 === index)
          .map((subject) => ({ ...subject, flags: `${first} ${second}` }))
      )
  )

  it.each(trials)("$name $flags", async ({ bad, flags, head, isKeyed, name, output, tail }) => {
    const has = (flag: string) => flags.split(" ").includes(flag)
    const skips = command === "check" || has("--on-error")
    const cwd = folder({ in: skips ? head.replace(/^2/, "3") + bad + tail : head + tail })
    const readsSaved = command === "state" && has("--checkpoint")
    if (readsSaved) linemill(["run", name, "in", "-o", "out", "--on-error", "skip", "--checkpoint", "saved"], { cwd })
    const args = [command, name, ...(readsSaved ? [] : ["in"]), ...flags.split(" ")]

    const clashes = has("--jobs") && !isKeyed
    if (clashes || (readsSaved && has("--at-line"))) {
      const stderr = expect.stringContaining(clashes ? "--jobs" : "--at-line")
      expect(linemill(args, { cwd })).toEqual({ code: 2, stdout: "", stderr })
    } else if (command === "state") {
      const { code, stdout } = linemill(args, { cwd })
      const plain = ["state", name, "in", "--on-error", "skip", ...(has("--at-line") ? ["--at-line", "2"] : [])]
      const expected = (plainStates[`${plain.join()} ${skips}`] ??= linemill(plain, { cwd }).stdout)
      expect([stdout, expected === ""]).toEqual([expected, false])
      expect(code).toBe(skips && !readsSaved && !has("--at-line") ? 3 : 0)
    } else {
      const { child, exited, seen } = start(args, cwd)
      const written = () => (has("--output") ? read(cwd, "out") : seen.stdout)
      if (has("--follow")) {
        await until(() => written() === output || child.exitCode !== null)
        child.kill("SIGTERM")
      }
      expect(await exited).toBe(has("--follow") ? 143 : command === "check" ? 1 : skips ? 3 : 0)
      expect([written(), read(cwd, "rejects")]).toEqual([
        command === "run" ? output : "",
        has("--rejects") ? (isKeyed ? HEADER : "") + bad : undefined
      ])
    }
  })
})
