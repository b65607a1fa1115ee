import { describe, expect, it } from "vitest"
import { bin, folder, shell } from "../support.ts"

/** Runs a command under util-linux's `script`, which gives it a real terminal, and returns all that was drawn. */
const inTerminal = (command: string, files: Record<string, string> = {}, env: Record<string, string> = {}) =>
  shell(`script --quiet --return --command "$COMMAND" /dev/null`, {
    cwd: folder(files),
    env: { TERM: "xterm", NO_COLOR: "", ...env, COMMAND: command.replace("linemill", `"${process.execPath}" "${bin}"`) }
  }).stdout.replaceAll("\r\n", "\n")

describe.runIf(process.platform === "linux")("on a terminal", () => {
  it("colours reports, unless NO_COLOR is set", () => {
    const files = { in: "1\n2 x\n" }
    expect(inTerminal("linemill run sushi in", files)).toContain("\x1b[1;31merror")
    expect(inTerminal("linemill run sushi in", files, { NO_COLOR: "1" })).toMatch(/^error: seat[ -~\n]*$/)
  })

  it("summarises repeats of one kind, except in JSON and in check", () => {
    const files = { in: `21\n${"2 x\n".repeat(20)}9\n` }
    const shown = inTerminal("linemill run sushi in --on-error skip", files, { NO_COLOR: "1" })
    expect(shown.match(/^error: /gm)).toHaveLength(6)
    expect(shown).toMatch(/More lines are InvalidField[^]*skipped 21 bad lines: 20 InvalidField, 1 UnknownAction\n$/)
    expect(inTerminal("linemill run sushi in --on-error skip --error-format json", files).match(/^\{/gm)).toHaveLength(
      21
    )
    expect(inTerminal("linemill check sushi in", files, { NO_COLOR: "1" }).match(/^error: /gm)).toHaveLength(21)
  })

  it("shows the control characters of output instead of obeying them", () => {
    expect(inTerminal("linemill run bureaucracy in", { in: "2\nA \x1b[2j 1\nN 1\n" })).toBe("\\u001b[2j\n")
  })

  it("ends a user's endless handler on Ctrl-C", () => {
    const source = `import { writeFileSync } from "node:fs"
      import { Field, Format, Machine, Pipeline } from "linemill"
      const input = Format.line("Word", { word: Field.word() })
      const Word = () => { writeFileSync("looping", ""); for (;;); }
      export default Pipeline.make({ name: "loop", input, machine: Machine.make(input, { initial: 0, on: { Word } }) })`
    const typist = "until [ -e looping ]; do sleep 0.05; done; printf '\\003'"
    const command = `exec '${process.execPath}' '${bin}' run ./loop.ts in`
    const script = `(${typist}) | script --quiet --return --command "${command}" /dev/null`
    expect(shell(script, { cwd: folder({ "loop.ts": source, in: "a\n" }), env: { TERM: "xterm" } }).code).toBe(130)
  })

  const slowly = "(printf '3\\n1 a\\n'; sleep 2; printf '1 a\\n'; sleep 0.4; printf '9\\n') | linemill run sushi"

  it("shows progress in a long run, and erases it before anything else is written", () => {
    const shown = inTerminal(slowly, {}, { NO_COLOR: "1" })
    expect(shown).toContain("lines/s")
    // oxlint-disable-next-line no-control-regex
    expect(shown.replace(/(\r[^\r\n]*lines\/s[^\r\n]*\r)+\r\x1b\[K/g, "")).toMatch(/^-1\n-1\nerror: [ -~\n]*$/)
  })

  it("shows none with --no-progress", () => {
    expect(inTerminal(`${slowly} --no-progress`, {}, { NO_COLOR: "1" })).toMatch(/^-1\n-1\nerror: [ -~\n]*$/)
  })
})
