/** Where a line's way ends: outputs are printed or kept, until the executor takes them as a batch for the runner. */
import { LF } from "../text/bytes.ts"
import { ByteWriter, type Write } from "../text/ByteWriter.ts"
import { reencoder } from "../text/codec.ts"
import { writePlain } from "../text/json.ts"
import { printerOf, usualPrinterOf } from "../format/syntax/printerOf.ts"
import type { PrintLine, Syntax } from "../format/syntax/Syntax.ts"

/** Gathers outputs until it is `full`. The executor then stops, even within a line, until they have been taken. */
export interface Collector<out T> {
  push(output: any): void
  readonly full: boolean
  take(): T
  /** How many cells the formula guard has changed since this was last asked. */
  takeFormulas?(): number
}

export const BATCH_BYTES = 256 << 10

const MOST_WAITING = 4096

/** Without a format. A number is quicker to write than to turn into text, unless text is waiting before it. */
const printPlain: PrintLine = (before, output) => {
  const isUsual =
    typeof output === "string"
      ? output.length < MOST_WAITING && output.isWellFormed()
      : before !== "" && typeof output === "number"
  return isUsual ? before + output + "\n" : undefined
}

/** Prints each output as a line. */
export class Lines implements Collector<Uint8Array> {
  private readonly writer = new ByteWriter("strict")
  private readonly write: Write
  private readonly printUsual: PrintLine | undefined
  private readonly encode: Write<number> | undefined
  /** Usual lines, which wait to be turned into bytes together: one call costs as much as ten short lines. */
  private waiting = ""

  /** The header row comes first, unless the output carries on from an earlier one. */
  constructor(syntax: Syntax | undefined, withHeader = true) {
    const encoding = syntax?.encoding ?? "utf-8"
    this.write = syntax ? printerOf(syntax) : writePlain
    this.printUsual = encoding !== "utf-8" ? undefined : syntax ? usualPrinterOf(syntax) : printPlain
    this.encode = encoding === "utf-8" ? undefined : reencoder(encoding)
    if (withHeader && encoding.startsWith("utf-16")) this.writer.text("\ufeff")
    if (withHeader && syntax?.header) this.writer.text(`${syntax.header.row}\n`)
    this.encode?.(this.writer, 0)
  }

  /** All that has been printed. */
  get out(): ByteWriter {
    if (this.waiting !== "") this.flush()
    return this.writer
  }

  push(output: unknown): void {
    const text = this.printUsual?.(this.waiting, output)
    if (text === undefined) return this.print(output)
    this.waiting = text
    if (text.length > MOST_WAITING) this.flush()
  }

  private print(output: unknown): void {
    const { out } = this
    const start = out.length
    try {
      this.write(out, output)
      out.byte(LF)
      this.encode?.(out, start)
    } catch (error) {
      out.length = start
      throw error
    }
  }

  get full(): boolean {
    return this.writer.length + this.waiting.length >= BATCH_BYTES
  }

  take(): Uint8Array {
    return this.out.take()
  }

  private flush(): void {
    this.writer.text(this.waiting)
    this.waiting = ""
  }

  takeFormulas(): number {
    const { formulas } = this.out
    this.out.formulas = 0
    return formulas
  }
}

/** Reuses its buffers, for a caller that has written each batch by the time that it asks for the one after next. */
export class LentLines extends Lines {
  override take(): Uint8Array {
    return this.out.lend()
  }
}

const lengthOf = (value: unknown): number =>
  typeof value === "string" ? value.length : Array.isArray(value) ? value.length * 8 : 0

/** Keeps outputs as they are. Long strings and arrays, alone or in an object, fill it sooner. */
export class Values<O> implements Collector<Array<O>> {
  private values: Array<O> = []
  private weight = 0

  push(output: O): void {
    this.values.push(output)
    // At most 8,192 values, or V8 would put the array straight among the large objects.
    this.weight += 32 + lengthOf(output)
    if (typeof output === "object" && !Array.isArray(output))
      for (const key in output) this.weight += lengthOf(output[key])
  }

  get full(): boolean {
    return this.weight >= BATCH_BYTES
  }

  take(): Array<O> {
    const { values } = this
    this.values = []
    this.weight = 0
    return values
  }
}

/** For a run that only checks or counts. */
export const nothing: Collector<Uint8Array> = { push: () => {}, full: false, take: () => new Uint8Array(0) }
