import { afterBreak, isBreak, isPlain, skipBlanks, skipMarks, textAt } from "../../text/bytes.ts"
import { seekBeyondAscii, seekBreak } from "../../text/seek.ts"
import type { Block } from "./Syntax.ts"

type Kind = "start" | "further" | "blank"

/** Decoding costs by the call, so ASCII lines are cut from a string of this many bytes. */
const DECODED = 4096

/** Tells which lines start an event. Each is asked about twice: as the end of one event, and as the start of the next. */
export class EventStarts {
  /** Where the last line that was asked about ends. */
  end = 0
  private start = -1
  private kind: Kind = "blank"
  private block: Block | undefined = undefined
  private decoded = ""
  private decodedFrom = 0
  private readonly pattern: RegExp

  constructor(pattern: RegExp) {
    this.pattern = pattern
  }

  kindAt(block: Block, start: number): Kind {
    if (block !== this.block) [this.block, this.decoded] = [block, ""]
    else if (start === this.start) return this.kind
    const { bytes, view } = block.text
    const first = skipMarks(bytes, start)
    const asciiEnd = seekBeyondAscii(view, first)
    const end = (this.end = isBreak(bytes[asciiEnd]!) ? asciiEnd : seekBreak(view, asciiEnd))
    this.start = start
    if (!isPlain(bytes[first]!) && skipBlanks(bytes, first, end) === end) return (this.kind = "blank")
    const line = end === asciiEnd ? this.ascii(block, first, end) : textAt(bytes, first, end)
    return (this.kind = this.pattern.test(line) ? "start" : "further")
  }

  /** Whether this line starts an event, and so does the next. */
  isWholeEvent(block: Block, start: number): boolean {
    if (this.kindAt(block, start) !== "start") return false
    const next = afterBreak(block.text.bytes, this.end, block.end)
    return next < block.end && this.kindAt(block, next) === "start"
  }

  private ascii(block: Block, start: number, end: number): string {
    if (start < this.decodedFrom || end > this.decodedFrom + this.decoded.length) {
      this.decoded = block.text.bytes.toString("latin1", start, Math.max(end, Math.min(start + DECODED, block.end)))
      this.decodedFrom = start
    }
    return this.decoded.slice(start - this.decodedFrom, end - this.decodedFrom)
  }
}
