/** Opens the file to be described, and refuses what is not text. */
import * as fs from "node:fs"
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js"
import * as Effect from "effect/Effect"
import { Job } from "../../index.ts"
import type { Document } from "../../internal/format/document.ts"
import type { Compression } from "../../internal/io/compression.ts"
import { openInput } from "../../internal/io/input.ts"
import { isStdin } from "../../internal/io/paths.ts"
import { documentOf, type Input, scanning, type Surveying, Tally } from "./survey.ts"

export interface Reading {
  readonly encoding?: string | undefined
  readonly compression?: Compression | undefined
}

/** The sample is the first size, or up to the second if that has too few lines. */
const [SAMPLE_BYTES, MOST_SAMPLE_BYTES, FEWEST_LINES] = [1 << 18, 1 << 22, 20]

// oxlint-disable-next-line no-control-regex
const BINARY = /[\0\x02-\x08\x0e-\x19]/g

const refuse = (message: string): Job.Refused => new Job.Refused({ message })

/** Hands over chunks, and then the end, while they are wanted. */
const readWhile = (
  path: string,
  { compression }: Reading,
  take: (chunk: Uint8Array | undefined) => boolean
): Surveying<void> =>
  Effect.scoped(
    Effect.gen(function* () {
      const file = yield* openInput(path, { compression })
      for (let chunk = yield* file.read; take(chunk) && chunk !== undefined;) chunk = yield* file.read
    })
  )

export const tallyFile = (path: string, reading: Reading, document: Document): Surveying<Tally> =>
  Effect.gen(function* () {
    const tally = new Tally(document, path, reading.encoding)
    // Under an encoding that was asked for, invalid text is a bad line like any other.
    const invalid = (): number | undefined => (reading.encoding === undefined ? tally.invalid?.line : undefined)
    yield* readWhile(path, reading, (chunk) => (tally.take(chunk), !tally.isStopped && invalid() === undefined))
    if (invalid() === undefined) return tally
    return yield* refuse(
      `${path} is not UTF-8, from line ${invalid()} on. Name its encoding, as in \`encoding\` windows-1252 (Excel's, in western Europe and America) or \`encoding\` shift_jis`
    )
  })

export const openSample = (path: string, reading: Reading): Surveying<Input> =>
  Effect.gen(function* () {
    const info = isStdin(path) ? undefined : fs.statSync(path, { throwIfNoEntry: false })
    if (isStdin(path) || info?.isFile() === false) {
      return yield* refuse(
        info?.isDirectory()
          ? `${path} is a folder: name one file in it`
          : "--from reads its file more than once, so it cannot be a pipe: save it first"
      )
    }
    let head = Buffer.alloc(0)
    let isWhole = false
    const lines = (end: number): number => head.toString("latin1", 0, end).split(/\r\n?|\n/, FEWEST_LINES).length
    yield* readWhile(path, reading, (chunk) => {
      isWhole = chunk === undefined
      if (chunk !== undefined) head = Buffer.concat([head, chunk])
      return head.length <= (lines(SAMPLE_BYTES) < FEWEST_LINES ? MOST_SAMPLE_BYTES : SAMPLE_BYTES)
    })
    const size = lines(SAMPLE_BYTES) < FEWEST_LINES ? MOST_SAMPLE_BYTES : SAMPLE_BYTES
    const text = new TextDecoder(getBOMEncoding(head) ?? reading.encoding ?? "utf-8").decode(head.subarray(0, size))
    if (text.trim() === "") return yield* refuse(`${path} is empty, so there is nothing to describe`)
    const start = text.slice(0, 8192)
    if ((start.match(BINARY)?.length ?? 0) > start.length / 50 || start.startsWith("%PDF-")) {
      const wide = /^(?:[^\0]\0){4}/.test(start) ? "utf-16le" : /^(?:\0[^\0]){4}/.test(start) ? "utf-16be" : undefined
      return yield* refuse(
        wide
          ? `${path} is not UTF-8. It looks like UTF-16: say \`encoding\` ${wide}`
          : `${path} is not text. Export it as CSV or JSON Lines first`
      )
    }
    const end = Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r"))
    const sample = isWhole || end < 0 ? text : text.slice(0, end + 1)
    return {
      sample,
      isWhole,
      name: path,
      saved: info?.mtimeMs ?? 0,
      scanSample: scanning(sample),
      scanFile: (syntax) => tallyFile(path, reading, documentOf(syntax))
    }
  })
