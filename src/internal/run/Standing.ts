/** Where a run stands in its inputs, and the steps that take its one driver from file to file. It does no I/O. */
import { isBlank, type Prefix } from "./checkpoint/header.ts"
import { Reading } from "./checkpoint/Reading.ts"
import { isDiagnostic } from "../diagnostic/errors.ts"
import type { Driver } from "../execute/Driver.ts"
import type { Batches } from "../execute/Executor.ts"
import { endsInBreak, passRest, type Policy } from "./follow/restOfLine.ts"
import type { Tape } from "../io/Tape.ts"

type Steps = Batches<Uint8Array>

export interface Inputs {
  readonly finished: ReadonlyArray<Prefix>
  /** The generations of the current input that may yet grow, oldest first, and the one that came after them. */
  readonly earlier: ReadonlyArray<Reading>
  readonly newest: Reading
  /** Any generation after the newest was written after this time. */
  readonly newestAt: number
  /** The start of the last generation before the newest that had records. */
  readonly previous: Prefix | null
}

export class Standing implements Inputs {
  finished: ReadonlyArray<Prefix>
  earlier: ReadonlyArray<Reading>
  newest: Reading
  newestAt: number
  previous: Prefix | null
  /** The driver stands between two records, and every batch before that has been taken. */
  isAtRest = true
  private readonly driver: Driver<Uint8Array>
  private readonly policy: Policy
  /** The file that the driver has open, and the lines that are not in the driver's count. */
  private current: Reading | undefined
  private otherLines: number

  constructor(driver: Driver<Uint8Array>, inputs: Inputs, lines: number, policy: Policy) {
    this.driver = driver
    this.finished = inputs.finished
    this.earlier = inputs.earlier
    this.newest = inputs.newest
    this.newestAt = inputs.newestAt
    this.previous = inputs.previous
    this.otherLines = lines
    this.policy = policy
  }

  get lines(): number {
    return this.otherLines + this.driver.source.lines
  }

  *feed(reading: Reading, chunk: Uint8Array): Steps {
    yield* this.resting(reading, reading.openLine === null ? this.take(reading, chunk) : this.takeRest(reading, chunk))
  }

  /** Starts on the next generation. The one before stays open, though its unfinished line may be read now. */
  *turnToGeneration(tape: Tape, endsLine: boolean): Steps {
    if (endsLine) yield* this.endLine(this.newest)
    if (!isBlank(this.newest.asInput)) this.previous = this.newest.digest.prefix
    this.newest.activeAt = Date.now()
    this.earlier = [...this.earlier, this.newest]
    this.newest = new Reading(tape)
  }

  /** Ends an earlier generation. */
  *end(reading: Reading): Steps {
    yield* this.endLine(reading)
    // A log that was rotated before anything was written to it lacks no header.
    if (reading.taken > 0) yield* this.resting(reading, this.driver.close())
    this.earlier = this.earlier.filter((own) => own !== reading)
  }

  /** Ends this input, and starts on the next. */
  *turnToInput(tape: Tape): Steps {
    yield* this.closeEarlier()
    yield* this.driver.close()
    this.rest(this.newest)
    this.finished = [...this.finished, this.newest.digest.prefix]
    this.newest = new Reading(tape)
    this.newestAt = Date.now()
    this.previous = null
  }

  /** It never comes to rest again. */
  *finish(): Steps {
    yield* this.closeEarlier()
    yield* this.driver.finish()
  }

  /** Leaves the driver in the newest generation. */
  private *closeEarlier(): Steps {
    for (const reading of this.earlier.filter(({ taken }) => taken > 0)) {
      yield* this.enter(reading)
      yield* this.driver.close()
    }
    this.earlier = []
    yield* this.enter(this.newest)
  }

  /** Puts the driver where it last stood in a file, and gives it again the bytes that it had not consumed. */
  private *enter(reading: Reading): Steps {
    this.isAtRest = false
    if (reading !== this.current || reading.source !== this.driver.source.name) yield* this.reenter(reading)
  }

  private *reenter(reading: Reading): Steps {
    const { driver, lines } = this
    this.current = reading
    driver.source.open(reading.source, reading)
    this.otherLines = lines - driver.source.lines
    yield* driver.feed(reading.digest.held)
  }

  private rest(reading: Reading): void {
    const { frame, place } = this.driver.source.position
    reading.restAt(place, frame)
    this.isAtRest = true
  }

  /** Takes steps in a file, and comes to rest after them or before the bad line that stops them. */
  private *resting(reading: Reading, steps: Steps): Steps {
    try {
      yield* this.enter(reading)
      yield* steps
    } catch (error) {
      if (isDiagnostic(error)) this.rest(reading)
      throw error
    }
    this.rest(reading)
  }

  private *take(reading: Reading, chunk: Uint8Array): Steps {
    const hole = reading.holeAt(chunk, this.driver.source.framer.encoding.unit)
    reading.take(chunk)
    if (hole === 0) return yield* this.driver.feed(chunk)
    reading.restAt(reading.place, { ...reading.frame, offset: reading.frame.offset + hole })
    yield* this.reenter(reading)
  }

  private *takeRest(reading: Reading, chunk: Uint8Array): Steps {
    const { line } = reading.place
    reading.take(chunk)
    yield* passRest(reading, this.driver.source.framer.encoding, this.policy)
    this.otherLines += reading.place.line - line
    yield* this.reenter(reading)
  }

  private *takeUnfinished(): Steps {
    this.driver.source.endLine()
    yield* this.driver.executor.run(this.driver.source)
  }

  private *endLine(reading: Reading): Steps {
    if (!reading.isUnfinished) return
    // A record with an open quote can be unfinished at the end of a line.
    const isAfterBreak = endsInBreak(reading, this.driver.source.framer.encoding)
    // The line break of an over-long line is what counts it.
    const isCounted = !reading.frame.discarding
    yield* this.resting(reading, this.takeUnfinished())
    reading.openLine = reading.place.line - Number(isCounted && !isAfterBreak)
  }
}
