import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { folder, linemill, shell, start, until } from "../support.ts"
import { read, saving, snapshot, summing } from "./support.ts"

describe("a checkpoint is refused, with nothing touched, after", () => {
  const files = "-o out --on-error skip --rejects rejects --checkpoint saved"
  const usual = `p.ts a b ${files}`
  /** The files after one run, which every case starts from. */
  let saved: Record<string, Buffer> | undefined
  const runOnce = () => {
    const cwd = folder({ a: "1\n2", b: "3\nx\n4\n", "p.ts": `import "./part.ts"\n${summing()}`, "part.ts": "" })
    expect(shell(`linemill run ${usual}`, { cwd }).code).toBe(3)
    return Object.fromEntries(readdirSync(cwd).map((name) => [name, readFileSync(join(cwd, name))]))
  }

  it("(but not after a mere copy)", () => {
    expect(shell(`linemill run ${usual}`, { cwd: folder((saved ??= runOnce())) }).code).toBe(3)
  })

  it.each([
    ["a change in what was read", "printf '3\\nx\\n5\\n6\\n' > b", usual, "the input b has changed in the 6 bytes"],
    ["a shortened input", "echo 3 > b", usual, "the input b is shorter than the 6 bytes"],
    ["a change in an earlier input", "printf '1\\n3' > a", usual, "the input a has changed"],
    ["growth of an earlier input", "printf 0 >> a", usual, "the input a has grown"],
    ["the loss of an input", "", `p.ts a ${files}`, "it has read from 2 inputs"],
    ["the loss of the output", "rm out", usual, "the output out is missing"],
    ["a shortened output", "echo 1:1 > out", usual, "the output out is shorter"],
    ["a changed output", "tr 1 7 < out > new; mv new out", usual, "the output out has changed"],
    ["a shortened rejects file", ": > rejects", usual, "the rejects file rejects is shorter"],
    ["a change of pipeline", "", `sushi a b ${files}`, "the pipeline summing, and this run has the pipeline sushi"],
    ["a change of source", "echo '// new' >> p.ts", usual, "the rules of source"],
    ["a change in an imported file", "echo '// new' >> part.ts", usual, "the rules of source"],
    ["a change of encoding", "", `${usual} --encoding latin1`, "this run has --encoding windows-1252"],
    ["a change of line limit", "", `${usual} --max-line-bytes 9`, "this run has --max-line-bytes 9"],
    ["dropping --rejects", "", usual.replace("--rejects rejects", ""), "this run has no --rejects"],
    ["a change of compression", "mv out out.gz", usual.replace("out", "out.gz"), "this run has a gzip output"],
    ["a changed byte", "printf X | dd of=saved bs=1 seek=99 conv=notrunc", usual, "its checksum does not match"],
    ["losing its end", "head -c 99 saved > new; mv new saved", usual, "its checksum does not match"],
    ["being emptied", ": > saved", usual, "saved is damaged or is not a checkpoint"],
    ["a later release wrote it", "echo linemill checkpoint 99 > saved", usual, "has format 99"]
  ])("%s", (_, change, args, cause) => {
    const cwd = folder((saved ??= runOnce()))
    shell(change, { cwd })
    const before = snapshot(cwd)
    expect(shell(`linemill run ${args}`, { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) })
    expect(snapshot(cwd)).toEqual(before)
  })
})

it("knows the rules by their version where there is one", () => {
  const cwd = folder({ in: "1\n", "one.ts": summing("version: 1"), "two.ts": summing("version: 2") })
  const script =
    "linemill run one.ts in $F; echo '// new' >> one.ts; linemill run one.ts in $F && linemill run two.ts in $F"
  expect(shell(script, { cwd, env: { F: saving.join(" ") } })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("made with the rules of version 1, and this run has the rules of version 2")
  })
})

it("refuses a second run while the first lives, and no longer", async () => {
  const cwd = folder({ in: "1\n", "p.ts": summing() })
  const first = start(["run", "p.ts", "in", ...saving, "--follow"], cwd)
  await until(() => read(cwd, "out") === "1:1\n")
  expect(shell("ln -s . here; linemill run p.ts in -o out --checkpoint here/saved", { cwd })).toMatchObject({
    code: 2,
    stderr: "error: the checkpoint here/saved is in use by another run\n"
  })
  first.child.kill("SIGKILL")
  await first.exited
  expect([linemill(["run", "p.ts", "in", ...saving], { cwd }).code, read(cwd, "out")]).toEqual([0, "1:1\nsum 1\n"])
})

const hasNamespaces = shell("unshare --map-root-user --net true").code === 0

it.runIf(hasNamespaces)("refuses a run in another network namespace, and clears up after a killed one", async () => {
  const deep = "folder-".repeat(30)
  const cwd = join(folder({ [`${deep}/in`]: "1\n", [`${deep}/p.ts`]: summing() }), deep)
  const elsewhere = () => shell(`unshare --map-root-user --net "$0" "$BIN" run p.ts in ${saving.join(" ")}`, { cwd })
  const first = start(["run", "p.ts", "in", ...saving, "--follow"], cwd)
  await until(() => read(cwd, "out") === "1:1\n")
  const refusal = { code: 2, stderr: "error: the checkpoint saved is in use by another run\n" }
  expect(elsewhere()).toMatchObject(refusal)
  first.child.kill("SIGSTOP")
  expect(elsewhere()).toMatchObject(refusal)
  first.child.kill("SIGKILL")
  await first.exited
  expect([elsewhere().code, read(cwd, "out")]).toEqual([0, "1:1\nsum 1\n"])
  expect(readdirSync(cwd)).toEqual(["in", "out", "p.ts", "saved"])
})

it.each([
  ["in --checkpoint saved", "--checkpoint needs -o"],
  ["-o out --checkpoint saved", "--checkpoint needs regular files, and stdin is not one"],
  ["<(cat in) -o out --checkpoint saved", "--checkpoint needs regular files"],
  ["in -o /dev/null --checkpoint saved", "/dev/null is not one"],
  ["in -o out --checkpoint .", ". is not one"],
  ["in -o out --checkpoint in", "the checkpoint in is the same file as the input in"],
  ["in -o out --checkpoint ./out", "the checkpoint ./out is the same file as the output out"],
  ["in -o out --checkpoint saved --checkpoint-every soon", "must be a number of seconds"],
  ["in --checkpoint-every 1", "--checkpoint-every needs --checkpoint"],
  ["in --follow -o in", "the output in is the same file as the followed input in"],
  ["in --accept-gap", "--accept-gap needs --follow"],
  ["--follow", "--follow needs regular files, and stdin is not one"],
  ["in.gz --follow", "--follow cannot follow the compressed file in.gz"]
])("refuses %s", (args, cause) => {
  const cwd = folder({ in: "a;1\n", "in.gz": "" })
  const result = shell(`linemill run station-stats ${args}`, { cwd })
  expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) })
  expect(readdirSync(cwd)).toEqual(["in", "in.gz"])
})

it("keeps an old output when the checkpoint cannot be written", () => {
  const cwd = folder({ in: "a;1\n", out: "old" })
  const result = linemill(["run", "station-stats", "in", "-o", "out", "--checkpoint", "missing/saved"], { cwd })
  expect([result.code, result.stderr, read(cwd, "out")]).toEqual([
    4,
    "error: missing/saved: no such file or directory\n",
    "old"
  ])
})
