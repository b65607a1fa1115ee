/** A run can carry on only under the terms that it began with. */
import { createHash } from "node:crypto"
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Framer } from "../../read/Framer.ts"
import { type Compression, compressionOf } from "../../io/compression.ts"
import type { AnyOptions } from "../types.ts"
import type { AnyPipeline } from "../../execute/pipeline.ts"
import { Refused } from "../../diagnostic/Refused.ts"
import type { Terms } from "./header.ts"

const rulesOf = (
  { name, version }: AnyPipeline,
  sources: ReadonlyArray<string> = []
): Effect.Effect<string, PlatformError | Refused, FileSystem> =>
  Effect.gen(function* () {
    if (version !== undefined) return `version ${version}`
    if (sources.length === 0) {
      const message = `a checkpoint must know when the rules change: give the pipeline ${name} a version, or the job its sources`
      return yield* new Refused({ message })
    }
    const hash = createHash("sha256")
    for (const path of sources) {
      const content = yield* (yield* FileSystem).readFile(path)
      hash.update(`${content.length}\n`).update(content)
    }
    return `source ${hash.digest("hex").slice(0, 16)}`
  })

const storage = (path: string, given?: Compression): Terms["output"] => {
  const compression = compressionOf(path, given)
  return compression === "none" ? "plain" : compression
}

export const termsOf = (
  pipeline: AnyPipeline,
  { onBadLines, output, outputCompression, rejects, sources }: AnyOptions,
  { encoding, maxLineBytes }: Framer
): Effect.Effect<Terms, PlatformError | Refused, FileSystem> =>
  Effect.map(rulesOf(pipeline, sources), (rules) => ({
    pipeline: pipeline.name,
    rules,
    encoding: encoding.name,
    maxLineBytes,
    onError: onBadLines ? "skip" : "stop",
    output: storage(output!, outputCompression),
    rejects: rejects === undefined ? "none" : storage(rejects)
  }))

const wording: { readonly [Name in keyof Terms]: (value: Terms[Name]) => string } = {
  pipeline: (name) => `the pipeline ${name}`,
  rules: (rules) => `the rules of ${rules}`,
  encoding: (name) => `--encoding ${name}`,
  maxLineBytes: (limit) => `--max-line-bytes ${limit}`,
  onError: (policy) => `--on-error ${policy}`,
  output: (kind) => `a ${kind} output`,
  rejects: (kind) => (kind === "none" ? "no --rejects" : `${kind} --rejects`)
}

export const firstDifference = (saved: Terms, now: Terms): string | undefined => {
  const name = (Object.keys(wording) as Array<keyof Terms>).find((own) => saved[own] !== now[own])
  if (name === undefined) return undefined
  const word = wording[name] as (value: unknown) => string
  return `it was made with ${word(saved[name])}, and this run has ${word(now[name])}`
}
