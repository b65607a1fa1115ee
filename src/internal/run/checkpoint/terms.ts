/** A run can carry on only under the terms that it began with. */
import { createHash } from "node:crypto"
import { readFileSync } from "node:fs"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import type { TextSource } from "../../read/TextSource.ts"
import { type Compression, compressionOf } from "../../io/compression.ts"
import { attempt } from "../../io/errors.ts"
import type { AnyOptions } from "../types.ts"
import type { Plan } from "../../execute/plan.ts"
import { Refused } from "../../diagnostic/Refused.ts"
import type { Storage, Terms } from "./header.ts"

const rulesOf = (
  { name, version }: Plan,
  sources: ReadonlyArray<string> = []
): Effect.Effect<string, PlatformError | Refused> =>
  Effect.gen(function* () {
    if (version !== undefined) return `version ${version}`
    if (sources.length === 0) {
      const message = `a checkpoint must know when the rules change: give the pipeline ${name} a version, or the job its sources`
      return yield* new Refused({ message })
    }
    const hash = createHash("sha256")
    for (const path of sources) {
      const content = yield* attempt("read", path, () => readFileSync(path))
      hash.update(`${content.length}\n`).update(content)
    }
    return `source ${hash.digest("hex").slice(0, 16)}`
  })

export const storageOf = (path: string, given?: Compression): Storage => {
  const compression = compressionOf(path, given)
  return compression === "none" ? "plain" : compression
}

const listed = (values: Readonly<Record<string, string>>, show: (value: string) => string): string | undefined =>
  Object.keys(values)
    .toSorted()
    .map((name) => `${name}=${show(values[name]!)}`)
    .join(", ") || undefined

export const termsOf = (
  pipeline: Plan,
  { output, outputCompression, sources }: AnyOptions,
  texts: ReadonlyArray<TextSource>
): Effect.Effect<Terms, PlatformError | Refused> =>
  Effect.map(rulesOf(pipeline, sources), (rules) => ({
    pipeline: pipeline.name,
    rules,
    encoding: [...new Set(texts.map(({ framer }) => framer.label.name))].join(" and "),
    maxLineBytes: texts[0]!.framer.maxLineBytes,
    output: storageOf(output!, outputCompression),
    params: listed(pipeline.params, (text) => (/^[\w.:+-]+$/.test(text) ? text : JSON.stringify(text))),
    tables: listed(pipeline.tables, (sha256) => sha256.slice(0, 16))
  }))

const wording: { readonly [Name in keyof Terms]-?: (value: Terms[Name]) => string } = {
  pipeline: (name) => `the pipeline ${name}`,
  rules: (rules) => `the rules of ${rules}`,
  encoding: (name) => `\`encoding\` ${name}`,
  maxLineBytes: (limit) => `\`maxLineBytes\` ${limit}`,
  output: (kind) => `a ${kind} output`,
  params: (values) => (values ? `the parameters ${values}` : "no parameters"),
  tables: (hashes) => (hashes ? `tables whose contents hash to ${hashes}` : "no tables")
}

export const firstDifference = (saved: Terms, now: Terms): string | undefined => {
  const name = (Object.keys(wording) as Array<keyof Terms>).find((own) => saved[own] !== now[own])
  if (name === undefined) return undefined
  const word = wording[name] as (value: unknown) => string
  return `it was made with ${word(saved[name])}, and this run has ${word(now[name])}`
}
