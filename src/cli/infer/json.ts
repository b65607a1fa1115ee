/** JSON Lines, and files that are one array. */
import * as Effect from "effect/Effect"
import { Job } from "../../index.ts"
import { Cells, MOST_VALUES } from "../../internal/format/syntax/Cells.ts"
import { jsonArray } from "../../internal/format/syntax/jsonArray.ts"
import { AGAIN, JsonScanner, type Members, members } from "../../internal/format/syntax/JsonScanner.ts"
import { raw } from "../../internal/format/syntax/raw.ts"
import type { Syntax } from "../../internal/format/syntax/Syntax.ts"
import {
  BACKSLASH,
  includesByte,
  isBreak,
  OPEN_BRACE,
  OPEN_BRACKET,
  QUOTE,
  skipBlanks,
  textAt
} from "../../internal/text/bytes.ts"
import { plural } from "../../internal/text/escape.ts"
import { readString, type Text } from "../../internal/text/Text.ts"
import { type FieldCode, type FieldCodes, inside, TEXT } from "./code.ts"
import { Column } from "./Column.ts"
import { type Group, Kinds, surveyKinds } from "./Kinds.ts"
import { canNameField, distinct, fieldName } from "./names.ts"
import { type Description, formatCall, wrapped } from "./render.ts"
import { type Input, type Scan, SEEN, type Surveying } from "./survey.ts"
import { unwrapping } from "./unwrapping.ts"

/** An object with more properties, or deeper, is kept as it is. Its names are probably data. */
const [MOST_NESTED, MOST_DEPTH] = [100, 8]
/** Over a whole file, so that memory stays flat. */
const MOST_PROPERTIES = 3000
/** How many objects at one path may bring new properties. Each costs time for all the earlier ones. */
const MOST_GROWTHS = 500
const LOWER_F = 0x66

const ANY: FieldCode = {
  code: "Field.json()",
  noun: "json",
  comment: "Its values have no one shape, so they are kept as they are."
}

interface Shared {
  readonly scanner: JsonScanner
  properties: number
}

/** The values at one path. */
class Values {
  /** Those that are not null. */
  count = 0
  private booleans = 0
  private strings: Column | undefined
  private numbers: Column | undefined
  private object: Properties | undefined
  private items: Values | undefined
  private itemCount = 0
  private readonly name: string
  private readonly depth: number
  private readonly shared: Shared

  constructor(name: string, depth: number, shared: Shared) {
    this.name = name
    this.depth = depth
    this.shared = shared
  }

  see(text: Text, start: number, end: number): void {
    if (start === end) return
    const { depth, name, shared } = this
    const first = text.bytes[start]!
    this.count++
    if (first === QUOTE) {
      const { see } = (this.strings ??= new Column({ name, notation: "lenient", isString: true, isNested: depth > 0 }))
      const isEscaped = shared.scanner.escaped && end - start < 100 && includesByte(text.bytes, start, end, BACKSLASH)
      if (isEscaped) readString(see, JSON.parse(textAt(text.bytes, start, end)))
      else see(text, start + 1, end - 1)
    } else if (first === OPEN_BRACE) {
      if (depth < MOST_DEPTH) (this.object ??= new Properties(depth + 1, shared)).see(text, start)
    } else if (first === OPEN_BRACKET) {
      if (depth >= MOST_DEPTH) return
      this.items ??= new Values(name, depth + 1, shared)
      shared.scanner.array(text, start, AGAIN, this.seeItem)
    } else if (first >= LOWER_F) this.booleans++
    else (this.numbers ??= new Column({ name, notation: "json", isNested: depth > 0 })).see(text, start, end)
  }

  /** `among` is how many could have been there. */
  field(among: number, saved: number): FieldCode {
    const { booleans, count, items, numbers, object, strings } = this
    const isOptional = count < among || count === 0
    const whole = (field: FieldCode): FieldCode => (isOptional ? inside("optional", field) : field)
    if (count === 0) return whole({ ...ANY, comment: "The file has no value here, so any is taken." })
    if ([booleans, items, numbers, object, strings].filter(Boolean).length !== 1) return whole(ANY)
    if (strings) return strings.field({ isOptional, saved })
    if (numbers) {
      const field = numbers.field({ isOptional, saved })
      return field.code.includes(TEXT.code) ? whole(ANY) : field
    }
    if (items) return whole(inside("array", items.field(this.itemCount, saved)))
    if (object === undefined) return whole({ code: "Field.boolean()", noun: "flag" })
    const fields = object.fields(saved)
    const isRecord =
      !object.isCut && fields.length > 0 && fields.every(([name]) => canNameField(name) && !/^\d/.test(name))
    return whole(isRecord ? { code: "Field.struct(", fields, after: ")", noun: "object" } : ANY)
  }

  private readonly seeItem = (text: Text, start: number, end: number): boolean => {
    this.itemCount++
    this.items!.see(text, start, end)
    return true
  }
}

/** The objects at one path, or the rows that are arrays. */
class Properties implements Group {
  count = 0
  /** It has properties that there was no room for, or one twice. */
  isCut = false
  private readonly names: Array<string> = []
  private readonly values: Array<Values> = []
  private readonly unknown = new Set<string>()
  private members: Members
  private growths = 0
  private readonly depth: number
  private readonly shared: Shared

  constructor(depth: number, shared: Shared) {
    this.depth = depth
    this.shared = shared
    this.members = this.wanted()
  }

  /** Scans a line as one of these objects. */
  line(cells: Cells, text: Text, start: number): boolean {
    this.unknown.clear()
    if (!this.shared.scanner.line(cells, text, start, this.members)) return false
    if (this.unknown.size === 0) this.take(text)
    else if (!this.see(text, skipBlanks(text.bytes, start, cells.end))) cells.problem = this.shared.scanner.problem
    return cells.problem === undefined
  }

  /** Takes an object that has been scanned. False if it has a property twice. */
  see(text: Text, start: number): boolean {
    if (this.isCut && this.depth > 0) return true
    do {
      if (this.shared.scanner.object(text, start, AGAIN, this.members) >= 0) continue
      this.isCut ||= this.depth > 0
      return false
    } while (this.grow())
    this.take(text)
    return true
  }

  seeRow(text: Text, start: number): void {
    let index = 0
    this.count++
    this.shared.scanner.array(text, start, AGAIN, (_, from, to) => {
      if (index === this.values.length) this.add(`column${index + 1}`)
      this.values[index++]?.see(text, from, to)
      return true
    })
  }

  filled(): Map<string, number> {
    return new Map(this.names.map((name, index) => [name, this.values[index]!.count]))
  }

  fields(saved: number): FieldCodes {
    return this.names.map((name, index) => [name, this.values[index]!.field(this.count, saved)])
  }

  private take(text: Text): void {
    const { bounds } = this.members.cells
    const { values } = this
    this.count++
    for (let i = 0; i < values.length; i++) values[i]!.see(text, bounds[2 * i]!, bounds[2 * i + 1]!)
  }

  private add(name: string): void {
    const { depth, names, shared } = this
    this.isCut ||=
      shared.properties >= MOST_PROPERTIES * (depth > 0 ? 1 : 2) || (depth > 0 && names.length >= MOST_NESTED)
    if (this.isCut) return
    shared.properties++
    names.push(name)
    this.values.push(new Values(name, depth, shared))
  }

  /** Whether the last object had new names, which are wanted from now on. */
  private grow(): boolean {
    const before = this.names.length
    this.isCut ||= this.unknown.size > 0 && ++this.growths > MOST_GROWTHS
    for (const name of this.unknown) this.add(name)
    this.unknown.clear()
    if (this.names.length === before) return false
    this.members = this.wanted()
    return true
  }

  private wanted(): Members {
    const own = members(new Cells(), this.names)
    const note = ({ bytes }: Text, start: number, end: number): undefined => {
      if (!this.isCut) this.unknown.add(JSON.parse(textAt(bytes, start, end)))
    }
    return { ...own, slot: (text, start, end) => own.slot(text, start, end) ?? note(text, start, end) }
  }
}

interface Layout {
  /** The records are the items of an array, or are spread over lines. */
  readonly isDocument: boolean
  readonly arrays: boolean
}

/** Whether a line is neither blank nor an object, as what a program prints besides its log is. */
const isOther = (bytes: Buffer, start: number): boolean => {
  const first = bytes[skipBlanks(bytes, start, bytes.length)]!
  return first !== OPEN_BRACE && !isBreak(first)
}

const survey = ({ arrays, isDocument }: Layout, tag: string | undefined, scan: Scan) => {
  const shared = { scanner: new JsonScanner(MOST_VALUES, arrays), properties: 0 }
  const { scanner } = shared
  const kinds = new Kinds(tag, () => new Properties(0, shared))
  const keyword = members(new Cells(), [tag ?? ""])
  let others = 0
  const syntax: Syntax = {
    ...raw(),
    reader:
      ({ cells }) =>
      ({ text }, start) => {
        if (text.bytes[start] !== OPEN_BRACE) others += Number(isOther(text.bytes, start))
        if (!arrays && tag === undefined) return kinds.rest.line(cells, text, start) ? SEEN : undefined
        if (!scanner.line(cells, text, start, keyword)) return undefined
        const first = skipBlanks(text.bytes, start, cells.end)
        if (arrays) return (kinds.rest.seeRow(text, first), SEEN)
        const [from, to] = [keyword.cells.start(0), keyword.cells.stop(0)]
        kinds.isBroken ||= from === to || text.bytes[from] !== QUOTE
        return kinds.isBroken || kinds.of(text, from + 1, to - 1)!.see(text, first)
          ? SEEN
          : cells.fail(scanner.problem!)
      }
  }
  return Effect.map(scan(isDocument ? jsonArray(syntax) : syntax), (tally) => ({ kinds, others, tally }))
}

const layoutsOf = (sample: string): Array<Layout> => {
  const [lines, document] = [{ isDocument: false }, { isDocument: true }]
  if (/^\s*\[\s*\{/.test(sample)) return [{ ...document, arrays: false }]
  if (/^\s*\[\s*\[/.test(sample)) return [{ ...document, arrays: true }]
  if (/^\s*\[/.test(sample)) return [{ ...lines, arrays: true }]
  return [{ ...lines, arrays: false }, ...(/^\s*\{/.test(sample) ? [{ ...document, arrays: false }] : [])]
}

export const describeJson = (input: Input): Surveying<Description | undefined> =>
  Effect.gen(function* () {
    for (const layout of layoutsOf(input.sample)) {
      const { bad, records } = (yield* survey(layout, undefined, input.scanSample)).tally
      // The sample may end inside the first item.
      const isUnfinished = layout.isDocument && !input.isWhole && /^[\s[]*\{\s*"/.test(input.sample)
      if (!isUnfinished && (records === 0 || records < bad)) continue
      const { kinds, others, tally } = yield* surveyKinds(input, 1, (tag, scan) => survey(layout, tag, scan))
      const groups = [...kinds.groups]
      const names = new Set(groups.flatMap(([, group]) => [...group.filled().keys()]))
      const isOneObject = layout.isDocument ? tally.records <= 1 : tally.records + tally.bad === 1
      const advice = isOneObject ? unwrapping(input.sample) : undefined
      if (advice !== undefined && tally.faults[0]?._tag === "LineTooLong")
        return yield* new Job.Refused({ message: `${input.name} is too large for one record. It is ${advice}` })
      if (names.size === 0) continue
      const rename = distinct(names)
      const renamed = new Map(
        [...names]
          .filter((own) => !canNameField(own) && own !== kinds.tag)
          .map((own, i) => [own, rename(fieldName(own, i + 1))])
      )
      const paths =
        renamed.size === 0 ? undefined : Object.fromEntries([...renamed].map(([own, name]) => [name, [own]]))
      const ignores = !layout.isDocument && !layout.arrays && others > 0 && others === tally.bad
      const formatOf = (lines: string): string =>
        formatCall(layout.isDocument ? "json" : "jsonl", lines, {
          tag: kinds.tag,
          arrays: layout.arrays || undefined,
          paths
        })
      return {
        summary: layout.isDocument ? "JSON" : "JSON Lines",
        noun: layout.isDocument ? "Item" : "Row",
        tag: kinds.tag,
        paths,
        lines: groups.map(([keyword, group]) => ({
          keyword,
          fields: group
            .fields(input.saved)
            .flatMap(([name, field]) => (name === kinds.tag ? [] : [[renamed.get(name) ?? name, field] as const]))
        })),
        format: (lines) => (ignores ? wrapped("ignore", formatOf(lines), { matching: /^(?!\s*\{)/ }) : formatOf(lines)),
        notes: [
          ...(advice === undefined ? [] : [`The file is ${advice}`]),
          ...(ignores ? [`\`matching\` passes over ${plural(others, "line")} of other text.`] : []),
          ...(groups.some(([, group]) => group.isCut)
            ? ["The file has too many different properties to list. The later ones are not read."]
            : [])
        ],
        tally: ignores ? { records: tally.records, bad: 0, faults: [] } : tally
      }
    }
    return undefined
  })
