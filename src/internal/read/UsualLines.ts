/**
 * Reads lines in their usual spelling, in one pass and by generated code. It stops at any other line, which is left to
 * the general scanner, and tries less and less often where it is of no use.
 */
import type { Document } from "../format/document.ts"
import { AT_BREAK, GIVE_UP, IGNORE, LineCode, SEEK_BREAK } from "../format/onePass/LineCode.ts"
import type { Room } from "../format/onePass/Vocabulary.ts"
import type { Cells } from "../format/syntax/Cells.ts"
import type { Block, Place, Syntax } from "../format/syntax/Syntax.ts"
import { textAt } from "../text/bytes.ts"
import type { Text } from "../text/Text.ts"
import type { Accept } from "./RecordSource.ts"

/** What is kept up to date, as the general scanner would leave it, whenever an action is handed over. */
interface Reader {
  readonly document: Document
  readonly place: Place
  readonly cells: Cells
  position: number
}

/** Gives true if it stands at a record that was not accepted. It takes no more than `most` records. */
type Loop = (block: Block, accept: Accept, tally: { ignored: number }, most: number) => boolean

/** A short input is over before compiling would pay. */
const FIRST_REST = 16
const LONGEST_REST = 255
/** The limits on a line's values cannot be reached in a block of this size. */
const LARGEST_BLOCK = 1 << 20
/** About 40 fields. V8 takes much time and memory to optimise a longer function, and refuses one of twice this. */
const LONGEST_SOURCE = 40_000
/** A format with more is not worth writing out to see. */
const MOST_FIELDS = 500
const MOST_COMPILED = 64

const compile = (
  reader: Reader,
  syntax: Syntax,
  variant: object,
  room: Room,
  only: Text | undefined
): Loop | undefined => {
  const { ignores = [], onePass, spansLines } = syntax
  if (syntax.lines.reduce((sum, { fields }) => sum + fields.length, 0) > MOST_FIELDS) return undefined
  const code = new LineCode(
    reader.place,
    room,
    ignores.some(({ otherKinds }) => otherKinds) && syntax.otherKind === undefined
  )
  const body = onePass!.line(code, variant)
  if (body === undefined || body.replace(/\s+/g, "").length > LONGEST_SOURCE) return undefined
  const [self, place, cells] = [code.bind(reader), code.bind(reader.place), code.bind(reader.cells)]
  const patterns = ignores.flatMap(({ matching }) => (matching ? `${code.bind(matching)}.test(whole)` : []))
  const unmatched = `${SEEK_BREAK}
    const whole = ${code.bind(textAt)}(bytes, line, at)
    if (${patterns.join(" || ")}) ${spansLines ? GIVE_UP : `{ if (whole.trim() === "") ${GIVE_UP}; ${IGNORE} }`}
    at = line`
  return code.build(
    "block, accept, tally, most",
    `const text = ${only ? code.bind(only) : "block.text"}, { end } = block
    const bytes = ${only ? code.bind(only.bytes) : "text.bytes"}, view = ${only ? code.bind(only.view) : "text.view"}
    const { settled } = ${place}
    const mark = settled.decimalMark === "." ? 46 : settled.decimalMark === "," ? 44 : -1
    let at = ${self}.position
    usual: while (at < end && most !== 0) {
      const line = at
      let action, start = 0, c = 0, n = 0, word = 0, hash = 0, number = 0
      if (bytes[at] === 0xef && bytes[at + 1] === 0xbb) ${GIVE_UP}
      record: {
        ${code.declarations}
        ${patterns.length > 0 ? unmatched : ""}
        ${body}
      }
      // What a value settles for the rest of its file is for the general scanner to keep or take back.
      if (!${AT_BREAK} || ${place}.settled !== settled) ${GIVE_UP}
      if (action === undefined) tally.ignored++
      else {
        ${cells}.end = at
        if (!accept(action)) return true
        if (most > 0) { most--; ${place}.records++ }
      }
      ${self}.position = at += bytes[at] === 13 && at + 1 < end && bytes[at + 1] === 10 ? 2 : 1
      ${place}.line++
    }
    ${place}.settled = settled
    return false`,
    true
  )
}

export class UsualLines {
  /** How many more lines go straight to the general scanner. */
  resting = FIRST_REST
  private nextRest = 0
  private readonly reader: Reader
  private readonly room: Room = { used: 0 }
  private readonly compiled = new Map<string, Loop | undefined>()
  private known = new WeakMap<object, Loop | undefined>()
  private variant: object | undefined = undefined
  /** Most runs read from one buffer, and V8 reads faster from a constant one. `null` once there has been another. */
  private only: Text | null | undefined = undefined
  private loop: Loop | undefined = undefined

  constructor(reader: Reader) {
    this.reader = reader
  }

  /** `most` is negative for any number. */
  read(block: Block, accept: Accept, tally: { ignored: number }, most: number): boolean {
    const { reader } = this
    const { place, position } = reader
    const section = reader.document[place.section]!
    const { onePass } = section.syntax
    if (this.only !== null && block.text !== (this.only ??= block.text)) this.generalise()
    const variant = onePass?.variant ? onePass.variant(place) : onePass && section
    if (variant !== this.variant) this.loop = variant && this.loopFor(section.syntax, variant)
    this.variant = variant
    const isHeld = this.loop !== undefined && block.end <= LARGEST_BLOCK && this.loop(block, accept, tally, most)
    if (isHeld || reader.position > position) this.nextRest = 0
    else {
      this.resting = this.nextRest >> 2
      this.nextRest = Math.min(this.nextRest * 2 + 1, LONGEST_REST * 4)
    }
    return isHeld
  }

  private generalise(): void {
    this.only = null
    this.variant = this.loop = undefined
    this.compiled.clear()
    this.known = new WeakMap()
    this.room.used = 0
  }

  private loopFor(syntax: Syntax, variant: object): Loop | undefined {
    const { compiled, known, reader } = this
    if (known.has(variant)) return known.get(variant)
    // Only a table's header differs from file to file.
    const key = JSON.stringify([reader.place.section, { ...reader.place.header, line: 0 }])
    if (!compiled.has(key) && compiled.size < MOST_COMPILED) {
      compiled.set(key, compile(reader, syntax, variant, this.room, this.only ?? undefined))
    }
    return known.set(variant, compiled.get(key)).get(variant)
  }
}
