/** Formats that are not lines of text: known by their names as outputs, and by their first bytes as inputs. */
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import type { Compression } from "./compression.ts"
import { ioError } from "./errors.ts"
import type { InputFile } from "./InputFile.ts"

const EXTENSION =
  /\.(parquet|pq|orc|avro|arrow|feather|xls[xmb]?|ods|docx|pdf|sqlite3?|duckdb|zip|7z|rar|tar|t[gx]z|tbz2?|bz2|xz|lzma|lz4?|lzo|br|snappy)(?=(\.(gz|gzip|zstd?))?$)/i

/** The extension by which a name promises a format that is not written here. */
export const binaryExtension = (path: string): string | undefined => EXTENSION.exec(path)?.[0]

const unpack = (command: string): string => `Pipe it in through ${command}`
const EXPORT = "Export it as CSV or JSON Lines first"

/** Each has a byte that text does not, or is too long to be there by chance. */
const SIGNATURES: ReadonlyArray<readonly [what: string, start: string, advice: string, at?: number]> = [
  ["gzip", "\x1f\x8b\x08", "End its name in .gz, or set `compression` to gzip"],
  ["zstd", "\x28\xb5\x2f\xfd", "End its name in .zst, or set `compression` to zstd"],
  ["zstd", "\x50\x2a\x4d\x18", "End its name in .zst, or set `compression` to zstd"],
  ...Array.from("123456789", (level) => ["bzip2", `BZh${level}1AY&SY`, unpack("bzip2 -dc")] as const),
  ["xz", "\xfd7zXZ\0", unpack("xz -dc")],
  ["LZ4", "\x04\x22\x4d\x18", unpack("lz4 -dc")],
  ["7-Zip", "7z\xbc\xaf\x27\x1c", "Unpack it first"],
  ["tar", "ustar\0", "Unpack it first", 257],
  ["tar", "ustar  \0", "Unpack it first", 257],
  ["zip (or .xlsx)", "PK\x03\x04", "Unpack it, or save the sheet as CSV"],
  ["Excel (.xls)", "\xd0\xcf\x11\xe0\xa1\xb1", "Save the sheet as CSV"],
  ["Parquet", "PAR1\x15", EXPORT],
  ["Arrow", "ARROW1\0\0", EXPORT],
  ["Avro", "Obj\x01", EXPORT],
  ["SQLite", "SQLite format 3\0", EXPORT]
]

const HEAD_BYTES = 265

/** Why bytes that start so cannot be read as `expected`, where "none" is text. */
export const whyNot = (expected: Compression, chunk: Uint8Array): string | undefined => {
  const head = Buffer.from(chunk.buffer, chunk.byteOffset, Math.min(chunk.length, HEAD_BYTES)).toString("latin1")
  const found = SIGNATURES.find(([, start, , at]) => head.startsWith(start, at))
  if (found === undefined) {
    const isPlain = expected !== "none" && /^(\xef\xbb\xbf)?[\t\n\r -~]{4}/.test(head)
    return isPlain ? `it holds text, not ${expected} data. Rename it, or set \`compression\` to none` : undefined
  }
  const [what, , advice] = found
  if (what === expected) return undefined
  return `it holds ${what} data, not ${expected === "none" ? "text" : expected}. ${advice}`
}

/** The same file, failing at once, with the cause, if it is plainly something else. */
export const expecting = (expected: Compression, file: InputFile): InputFile => {
  let isChecked = false
  const first = Effect.tap(file.read, (chunk): Effect.Effect<void, PlatformError> => {
    isChecked = true
    const why = chunk && whyNot(expected, chunk)
    return why === undefined ? Effect.void : ioError("open", file.name, why, "InvalidData")
  })
  return { ...file, read: Effect.suspend(() => (isChecked ? file.read : first)) }
}
