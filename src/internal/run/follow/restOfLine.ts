/** What a writer adds to a line after it was read as the last of a rotated file. The driver never sees those bytes. */
import type { Reading } from "../checkpoint/Reading.ts"
import { toError } from "../../diagnostic/errors.ts"
import { diagnostic } from "../../diagnostic/locate.ts"
import { foundAt, lineContinued } from "../../diagnostic/problem.ts"
import type { Batches } from "../../execute/Executor.ts"
import type { Encoding } from "../../read/encoding.ts"
import { CR, NO_BYTES } from "../../text/bytes.ts"

export interface Policy {
  readonly skips: boolean
  readonly saves: boolean
}

const SHOWN_BYTES = 256
const CARRY_ON = "to carry on from the checkpoint with the line as it was read, run once with --follow --accept-gap"

export const endsInBreak = ({ digest: { held } }: Reading, encoding: Encoding): boolean =>
  held.length > 0 && held.length % encoding.unit === 0 && encoding.isBreakAt(held, held.length - encoding.unit)

/**
 * Moves a reading past what it holds of its open line, which is a bad line unless that is only the line break. Each
 * piece is reported as it comes, since the break may never come.
 */
export function* passRest(reading: Reading, encoding: Encoding, { saves, skips }: Policy): Batches<Uint8Array> {
  const { digest, frame, openLine, place, source } = reading
  const { held } = digest
  const { newline, unit } = encoding
  const whole = held.length - ((frame.offset + held.length) % unit)
  const end = encoding.nextBreak(held, frame.offset % unit, whole)
  if (end > 0 && !reading.dropsRest) {
    const shown = encoding.toUtf8(held.subarray(0, Math.min(end, SHOWN_BYTES)))
    const detail = lineContinued(foundAt(shown, 0, shown.length))
    const found = diagnostic(detail, source, openLine!, 1, undefined, saves && !skips ? CARRY_ON : undefined)
    if (!skips) throw toError(found)
    yield {
      output: NO_BYTES,
      badLines: [{ diagnostic: found, isFatal: false, bytes: Buffer.concat([held.subarray(0, end), newline]) }]
    }
  }
  if (end === whole) return reading.restAt(place, { ...frame, offset: frame.offset + end })
  const afterCR = encoding.unitAt(held, end) === CR
  reading.restAt({ ...place, line: openLine! + 1 }, { ...frame, offset: frame.offset + end + unit, afterCR })
  reading.openLine = null
}
