// Checkpoints that release 0.1.0 wrote midway through an input, for every bundled pipeline.
import { execFileSync } from "node:child_process"
import { cpSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { folder, jsonLines, linemill, root } from "./support.ts"

const names = [
  "bureaucracy",
  "lucky-draw",
  "order-book",
  "order-book-jsonl",
  "ordered-set",
  "station-stats",
  "sushi",
  "visits"
]

it.each(names)("the command resumes %s to the output of an unbroken run", (name) => {
  const cwd = folder()
  cpSync(join(root, "fixtures/checkpoints/bundled", name), cwd, { recursive: true })
  const read = (file: string) => readFileSync(join(cwd, file), "utf8")
  const saving = ["-o", "out", "--checkpoint", "saved", "--stats", "--error-format", "json"]
  const { code, stderr } = linemill(["run", name, "input", ...saving], { cwd })
  expect([code, read("out")], stderr).toEqual([0, read("expected")])
  // Only this run's actions are counted, so it did not start over.
  const { actions, lines } = jsonLines(stderr).at(-1)
  expect(Object.values<number>(actions).reduce((sum, count) => sum + count)).toBeLessThan(lines - 10)
})

it("Job.run resumes each, as the package exports it", () => {
  const cwd = folder()
  cpSync(join(root, "fixtures/checkpoints/bundled"), cwd, { recursive: true })
  const script = `
    import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
    import * as Effect from "effect/Effect"
    import { Job } from "linemill"
    for (const name of ${JSON.stringify(names)}) {
      const { default: pipeline } = await import("linemill/pipelines/" + name)
      const [input, output, checkpoint] = ["input", "out", "saved"].map((file) => [process.argv[1], name, file].join("/"))
      await Effect.runPromise(Effect.provide(Job.run(pipeline, { input: [input], output, checkpoint }), NodeFileSystem.layer))
    }`
  execFileSync(process.execPath, ["--input-type=module", "-e", script, cwd], { cwd: root })
  const read = (file: string) => names.map((name) => readFileSync(join(cwd, name, file), "utf8"))
  expect(read("out")).toEqual(read("expected"))
})
