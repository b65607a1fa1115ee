// Mutates checkpoints for FUZZ_SECONDS. Each must be refused, or give a state that can be saved and printed again.
import { createHash } from "node:crypto"
import { cpSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import { expect, it } from "@effect/vitest"
import { decode, encode } from "@msgpack/msgpack"
import { Cause, Effect, Exit } from "effect"
import { Diagnostic, Job } from "linemill"
import { read } from "../../src/internal/run/checkpoint/file.ts"
import { flatten } from "../../src/internal/run/checkpoint/flatten.ts"
import { stateJson } from "../../src/internal/run/checkpoint/stateJson.ts"
import { seeded } from "../checkpoint/support.ts"
import { folder, linemill, root } from "../support.ts"

const seconds = Number(process.env["FUZZ_SECONDS"] ?? 2)
const fixture = join(root, "fixtures/checkpoints/1")
const original = readFileSync(join(fixture, "saved"))
const bodyStart = original.indexOf("\n") + 1
const random = seeded(Number(process.env["FUZZ_SEED"] ?? 1))
const pick = <A>(items: ReadonlyArray<A>) => items[random(items.length)]!

const signed = (body: Uint8Array) => Buffer.concat([body, createHash("sha256").update(body).digest()])

const mutateBytes = (bytes: Buffer) => {
  const at = random(bytes.length)
  const from = random(bytes.length)
  const piece = pick([
    [random(256)],
    [bytes[at]! ^ (1 << random(8))],
    [pick([0xc6, 0xdb, 0xdd, 0xdf]), 0xff, 0xff, 0xff, 0xff],
    [...bytes.subarray(from, from + random(40))]
  ])
  const rest = bytes.subarray(at + pick([piece.length, piece.length, piece.length, 0, random(40), bytes.length]))
  return Buffer.concat([bytes.subarray(0, at), Buffer.from(piece), rest])
}

const oddValue = (): unknown =>
  pick([
    () => random(16),
    () => pick([-1, 0.5, NaN, 2 ** 31, 2 ** 32 - 1, 2 ** 53, null, true]),
    () => pick(["", "__proto__", "length", "toJSON", "constructor", "-", "Buffer", "Float64Array", ";", "a"]),
    () => new Uint8Array(random(9)),
    () => [random(16), oddValue(), oddValue()],
    () => [random(9), random(4), random(4)]
  ])()

/** Changes one place in a decoded frame. */
const mutateValue = (value: any) => {
  const keys = Object.keys(value)
  if (keys.length === 0) return
  const key = pick(keys)
  const isNested = typeof value[key] === "object" && value[key] !== null && !ArrayBuffer.isView(value[key])
  if (isNested && random(4) > 0) mutateValue(value[key])
  else if (!Array.isArray(value) || random(2) === 0) value[key] = oddValue()
  else value.splice(Number(key), random(2), ...(random(2) === 0 ? [] : [structuredClone(pick(value))]))
}

const withFrames = (change: (frames: Array<any>) => void) => {
  const frames: Array<unknown> = []
  for (let at = bodyStart; at < original.length - 32; at += 4 + original.readUInt32BE(at))
    frames.push(decode(original.subarray(at + 4, at + 4 + original.readUInt32BE(at))))
  change(frames)
  const framed = frames.flatMap((frame) => {
    const bytes = encode(frame)
    return [Buffer.from(bytes.length.toString(16).padStart(8, "0"), "hex"), bytes]
  })
  return Buffer.concat([original.subarray(0, bodyStart), ...framed])
}

const mutateFrames = () =>
  withFrames((frames) => {
    for (let left = random(3); left >= 0; left--) mutateValue(pick(frames))
  })

const reading = (path: string) =>
  Effect.gen(function* () {
    const state = yield* (yield* read(path)).stateInto([])
    Array.from(flatten(state))
    stateJson(state).next()
  }).pipe(Effect.scoped)

it("refuses a CSV header that lies ahead of the saved place", () => {
  const cwd = folder()
  cpSync(fixture, cwd, { recursive: true })
  writeFileSync(join(cwd, "saved"), signed(withFrames(([{ input }]) => (input.place.header.line = 17))))
  const command = "run pipeline.mjs first.csv second.csv --on-error skip --rejects rejects -o out --checkpoint saved"
  expect(linemill(command.split(" "), { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining("damaged") })
})

it.live(
  "a mutated checkpoint is refused or read, and never crashes",
  () =>
    Effect.gen(function* () {
      const cwd = folder()
      cpSync(fixture, cwd, { recursive: true })
      const { default: pipeline } = yield* Effect.promise(() => import(join(fixture, "pipeline.mjs")))
      const [checkpoint, output, rejects] = [join(cwd, "saved"), join(cwd, "out"), join(cwd, "rejects")]
      const input = [join(cwd, "first.csv"), join(cwd, "second.csv")]
      const resuming = Job.run(pipeline, { input, output, rejects, checkpoint, onBadLines: () => Effect.void })
      const counts = { cases: 0, pastChecksum: 0, accepted: 0, resumed: 0 }

      for (const end = Date.now() + seconds * 1000; Date.now() < end || counts.resumed === 0; counts.cases++) {
        const isSigned = random(8) > 0
        const bytes = !isSigned
          ? mutateBytes(original)
          : signed(random(2) === 0 ? mutateFrames() : mutateBytes(original.subarray(0, -32)))
        const fail = (cause: Cause.Cause<unknown>) => expect.fail(`${Cause.pretty(cause)}\n${bytes.toString("base64")}`)
        writeFileSync(checkpoint, bytes)
        if (isSigned) counts.pastChecksum++
        const exit = yield* Effect.exit(reading(checkpoint))
        if (Exit.isFailure(exit)) {
          if (!(Cause.squash(exit.cause) instanceof Job.Refused)) fail(exit.cause)
          continue
        }
        if (!isSigned) expect(bytes).toEqual(original)
        if (++counts.accepted % 8 !== 0) continue

        // A forged state can make the pipeline's own code throw, which is reported as that.
        const run = yield* Effect.exit(resuming)
        const error = Exit.isFailure(run) ? Cause.squash(run.cause) : undefined
        const isReported =
          error instanceof Job.Refused || error instanceof Diagnostic.PipelineThrew || Diagnostic.isDiagnostic(error)
        if (Exit.isFailure(run) && !isReported) fail(run.cause)
        counts.resumed++
        cpSync(join(fixture, "out"), output)
        cpSync(join(fixture, "rejects"), rejects)
      }
      if (process.env["FUZZ_SECONDS"]) console.log(counts)
      expect(counts.accepted).toBeLessThan(counts.pastChecksum)
    }).pipe(Effect.provide(NodeFileSystem.layer)),
  (seconds + 120) * 1000
)
