/** Writes a description out as a pipeline. */
import {
  block,
  type FieldCode,
  type FieldCodes,
  indent,
  key,
  type Literal,
  literal,
  type Options,
  WIDTH
} from "./code.ts"
import { distinct, tagName } from "./names.ts"
import type { Tally } from "./survey.ts"

export interface LineCode {
  readonly keyword: string | undefined
  readonly fields: FieldCodes
}

export interface Description {
  /** Completes "Read 12 records as …". */
  readonly summary: string
  /** What the code calls a record. For a ready-made format, it is the tag. */
  readonly noun: "Row" | "Entry" | "Item" | "Request" | "Error" | "Line"
  /** None for a ready-made format. */
  readonly lines: ReadonlyArray<LineCode>
  /** The field that holds the keyword. */
  readonly tag?: string | undefined
  /** The properties whose names a field cannot have. */
  readonly paths?: Options | undefined
  /** The format, given the name of its lines. */
  readonly format: (lines: string) => string
  /** For a ready-made format: the field that prints its `time`. */
  readonly time?: { readonly code: string; readonly isOptional: boolean }
  /** Comments on the format. */
  readonly notes: ReadonlyArray<string>
  /** What a run will find, if the survey has shown that. */
  readonly tally?: Pick<Tally, "bad" | "faults" | "records">
}

/** A format's constructor, with what it is given first and then its options. */
export const formatCall = (name: string, first: string, options: Options): string => {
  const own = block(options, name.length + first.length + 25)
  return `Format.${name}(${first}${own && `, ${own}`})`
}

/** A constructor that takes a format. */
export const wrapped = (name: string, format: string, argument: Literal): string => {
  const inline = `Format.${name}(${format}, ${literal(argument)})`
  const fits = inline.length + "export const input = ".length <= WIDTH && !format.includes("\n")
  return fits ? inline : `Format.${name}(\n${indent(`${format},\n${literal(argument)}`)}\n)`
}

const commented = (comment: string | undefined, code: string): string =>
  comment === undefined ? code : `${comment.replace(/^/gm, "// ")}\n${code}`

const leaves = (fields: FieldCodes): Array<FieldCode> =>
  fields.flatMap(([, field]) => (field.fields ? leaves(field.fields) : [field]))

/** Shorter fields read better in place. */
const SHORTEST_SHARED = 25

class Writer {
  readonly constants: Array<string> = []
  private readonly shared = new Map<string, string>()
  private readonly said = new Set<string | undefined>()

  constructor(lines: ReadonlyArray<LineCode>, name: (wanted: string) => string) {
    const counts = new Map<string, number>()
    // One that is left for the user to choose stays where it can be changed alone.
    const all = lines
      .flatMap(({ fields }) => leaves(fields))
      .filter((own) => !(own.comment && /[tT]ext$/.test(own.noun)))
    for (const { code } of all) counts.set(code, (counts.get(code) ?? 0) + 1)
    for (const { code, comment, noun } of all) {
      if (this.shared.has(code) || counts.get(code)! < 2 || code.length < SHORTEST_SHARED) continue
      this.shared.set(code, name(noun))
      this.constants.push(commented(this.once(comment), `const ${this.shared.get(code)} = ${code}`))
    }
  }

  object(fields: FieldCodes, used: number): string {
    const entries = fields.map(([name, { after, code, comment, fields: inner, noun }]) => {
      const isOpen = comment !== undefined && /[tT]ext$/.test(noun)
      const value = inner
        ? code + this.object(inner, name.length + code.length + 12) + after
        : isOpen
          ? code
          : (this.shared.get(code) ?? code)
      return commented(isOpen ? comment : this.once(comment), value === name ? name : `${key(name)}: ${value}`)
    })
    const inline = entries.length === 0 ? "{}" : `{ ${entries.join(", ")} }`
    return used + inline.length <= WIDTH && !inline.includes("\n") ? inline : `{\n${indent(entries.join(",\n"))}\n}`
  }

  private once(comment: string | undefined): string | undefined {
    return this.said.has(comment) ? undefined : (this.said.add(comment), comment)
  }
}

const lower = (tag: string): string => tag[0]!.toLowerCase() + tag.slice(1)

/** The lines that are read, and those that are printed: the same, but for times that are not in ISO. */
const linesCode = (
  { lines, noun }: Description,
  tags: ReadonlyArray<string>
): { parts: Array<string>; read: string; printed: string } => {
  const isOne = lines[0]!.keyword === undefined
  const read = isOne ? lower(noun) : "lines"
  const name = distinct([read, "fields", "input", "output", "machine"])
  const writer = new Writer(lines, name)
  const parts = [writer.constants.join("\n")]
  const pairs = lines.map(({ fields, keyword }, index) => {
    const tag = tags[index]!
    const line = (own: string): string =>
      `Format.line(${[tag, keyword].flatMap((word) => (word ? literal(word) : [])).join(", ")}, ${own})`
    const changed = fields.flatMap(([own, { printed }]) => (printed ? `${key(own)}: ${printed}` : []))
    const own = writer.object(fields, line("").length + 14)
    if (changed.length === 0) return { read: line(own), printed: undefined, tag }
    const constant = isOne ? "fields" : name(`${lower(tag)}Fields`)
    parts.push(`const ${constant} = ${own}`)
    const entries = [`...${constant}`, ...changed]
    const isShort = entries.join(", ").length + line("").length + 34 <= WIDTH
    return {
      read: line(constant),
      printed: line(isShort ? `{ ${entries.join(", ")} }` : `{\n${indent(entries.join(",\n"))}\n}`),
      tag
    }
  })
  const joined = (some: Array<string>): string => (isOne ? some[0]! : `Format.oneOf(\n${indent(some.join(",\n"))}\n)`)
  parts.push(`const ${read} = ${joined(pairs.map((pair) => pair.read))}`)
  const differs = pairs.some((pair) => pair.printed)
  return { parts, read, printed: differs ? joined(pairs.map((pair) => pair.printed ?? pair.read)) : read }
}

export const render = (name: string, file: string, encoding: string | undefined, description: Description): string => {
  const { format, lines, notes, noun, paths, summary, tag, time } = description
  const tagOf = distinct()
  // A lone kind is named after the pipeline, so that two such files can be the inputs of a third.
  const tags = lines.length === 0 ? [noun] : lines.map(({ keyword }) => tagOf(tagName(keyword ?? name)))
  const own = lines.length === 0 ? undefined : linesCode(description, tags)
  const input = format(own?.read ?? "")
  const record = lower(noun)
  const printedTime = `${time?.isOptional ? `${record}.time === undefined ? undefined : ` : ""}Field.print(iso, ${record}.time)`
  const handler = own
    ? `(state, ${record}) => Machine.emit(state, ${record})`
    : `(state, { _tag, ...${record} }) => Machine.emit(state, ${time ? `{ ...${record}, time: ${printedTime} }` : record})`
  const body = [
    ...(own?.parts ?? []),
    commented(
      notes.join("\n") || undefined,
      `export const input = ${encoding === undefined ? input : wrapped("withEncoding", input, encoding)}`
    ),
    time ? `const iso = ${time.code}` : "",
    `// Prints each record. Put your own state and rules here.
const machine = Machine.make(input, {
  initial: null,
  on: {
${tags.map((each) => `    ${each}: ${handler}`).join(",\n")}
  }
})`,
    own ? `const output = ${formatCall("jsonl", own.printed, { tag, paths })}` : "",
    `export default Pipeline.make({ name: ${literal(name)}, input, machine${own ? ", output" : ""} })`
  ]
  const isLogs = input.includes("Logs.") && own === undefined
  const modules = [
    (own || time) && "Field",
    (!isLogs || encoding || input.startsWith("Format")) && "Format",
    isLogs && "Logs",
    "Machine",
    "Pipeline"
  ]
  const head = `// Reads ${summary}, such as ${literal(file)}.\nimport { ${modules.filter(Boolean).join(", ")} } from "linemill"`
  return `${[head, ...body.filter((part) => part !== "")].join("\n\n")}\n`
}
