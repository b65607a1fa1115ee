/** A rejects file is the bad lines as they were, under whatever lets it be repaired and run again. */
import { createHash } from "node:crypto"
import type { Preamble } from "../format/syntax/Syntax.ts"
import type { Encoding } from "./encoding.ts"
import type { BadLine } from "./RecordSource.ts"

/** The key is hashed, since checkpoints hold it and a header may be huge. */
export const encodePreamble = ({ first, key, later }: Preamble, encoding: Encoding): Preamble<Uint8Array> => ({
  first: encoding.encode(first),
  later: encoding.encode(later),
  key: createHash("sha256").update(key).digest("base64").slice(0, 22)
})

/** A record of a JSON array as a line that holds only its item. That lies between so many characters of ASCII. */
export const bareItem = (record: Buffer, encoding: Encoding, before: number, after: number): Buffer => {
  const { newline, unit } = encoding
  let [start, end] = [0, record.length - (record.length % unit)]
  while (start < end && encoding.unitAt(record, start) === 0xfeff) start += unit
  while (end > start && encoding.isBreakAt(record, end - unit)) end -= unit
  return Buffer.concat([record.subarray(start + before * unit, end - after * unit), newline])
}

export interface RejectsFile {
  /** The key of the last preamble in the file. Undefined while the file is empty. */
  preamble: string | undefined
}

/** The bytes to add to `file` for some bad lines. */
export const rejectBytes = (badLines: ReadonlyArray<BadLine>, file: RejectsFile): Buffer =>
  Buffer.concat(
    badLines.flatMap(({ bytes, preamble }) => {
      if (preamble === undefined || preamble.key === file.preamble || bytes.length === 0) return [bytes]
      const before = file.preamble === undefined ? preamble.first : preamble.later
      file.preamble = preamble.key
      return [before, bytes]
    })
  )

export const ofInput = (badLines: ReadonlyArray<BadLine>, index: number): Array<BadLine> =>
  badLines.filter(({ input = 0 }) => input === index)
