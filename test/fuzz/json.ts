// JSON.parse decides what is JSON. Numbers are then taken from their own text, which it would have rounded.
import { Either, Schema } from "effect"
import { Field, Format } from "linemill"
import type { Dice } from "./Dice.ts"
import { fieldsOf, type Kind, kinds, linesOf, type Model, namedAction, trim } from "./kinds.ts"
import { Bad, lineByLine, someLines, type Target } from "./Target.ts"

const { bigint, decimal, flag, float, int, iso, optional, side, text, word } = kinds

const isObject = (line: string) => {
  try {
    return line.startsWith("{") && JSON.parse(line) !== undefined
  } catch {
    return false
  }
}

const tokens = /("(?:[^"\\]|\\.)*")([ \t]*:)?|-?\d[\d.eE+-]*|true|false/g

/** Each string starts with "s" and each other literal with "#", and names are numbered so that none is lost. */
const withSource = (line: string) =>
  JSON.parse(
    line.replace(tokens, (token, string, colon, at) =>
      colon ? `"${at}:${string.slice(1)}:` : string ? `"s${string.slice(1)}` : `"#${token}"`
    )
  )

/** The values of some properties, unless one of them is there twice. */
const members = (object: object, names: ReadonlyArray<string>) => {
  const entries = Object.entries(object).map(([key, value]) => [key.replace(/^\d+:/, ""), value] as const)
  const wanted = entries.filter(([name]) => names.includes(name))
  return new Map(wanted).size === wanted.length ? new Map(wanted) : undefined
}

interface JsonKind extends Kind {
  item?: JsonKind
  fields?: Record<string, JsonKind>
}

const value = (json: any, kind: JsonKind): unknown => {
  if (json === undefined || json === null) return kind.read("", ".")
  if (kind.item) {
    const items = Array.isArray(json) ? json.map((item) => value(item, kind.item!)) : [undefined]
    return items.includes(undefined) ? undefined : items.map((item) => item ?? undefined)
  }
  if (kind.fields) {
    const own = typeof json === "object" && !Array.isArray(json) ? members(json, Object.keys(kind.fields)) : undefined
    const action = own && namedAction({ x: kind.fields }, "x", (name, inner) => value(own.get(name), inner))
    if (action) delete action._tag
    return action
  }
  if (typeof json !== "string" || /\p{Surrogate}/u.test(json)) return undefined
  if (json.startsWith("s")) return kind.read(json.slice(1), ".,")
  return kind.json && kind.read(json.slice(1), "json")
}

const nested = { read: () => undefined, samples: [] }
const array = (item: JsonKind): JsonKind => ({ ...nested, field: Field.array(item.field), item })
const struct = (fields: Record<string, JsonKind>): JsonKind => ({
  ...nested,
  field: Field.struct(fieldsOf(fields)),
  fields
})

const model: Model = {
  a: { int, text, flag, note: optional(word) },
  bee: { decimal, float, bigint },
  c: { iso, grid: array(array(optional(int))) },
  d: { legs: array(struct({ side, é: struct({ decimal }) })) }
}
const names = ["type", ...Object.values(model).flatMap(Object.keys)]

const others = ["null", "[]", "{}", '{"int":[1,{"a":"\\u00e9\\n"}]}', "-0.0e+0", '"\\ud83d\\ude00"', '"\\/"']

const writeObject = (dice: Dice, properties: Array<[string, string]>) => {
  const all = [
    ...properties,
    ...dice.upTo(1, () => [dice.pick(["x", "", "\\u0069nt", "__proto__"]), dice.pick(others)])
  ]
  const gap = () => (dice.oneIn(8) ? dice.pick([" ", "\t"]) : "")
  return `{${dice
    .shuffled(all)
    .map(([name, json]) => `${gap()}"${name}"${gap()}:${gap()}${json}${gap()}`)
    .join()}}`
}

const writeFields = (dice: Dice, fields: Record<string, JsonKind>) =>
  Object.entries(fields).map(([name, kind]): [string, string] => [name, writeValue(dice, kind)])

const writeValue = (dice: Dice, kind: JsonKind): string => {
  if (dice.oneIn(20)) return dice.pick(others)
  if (kind.item) return `[${dice.upTo(3, () => writeValue(dice, kind.item!)).join(dice.pick([",", " , "]))}]`
  if (kind.fields) return writeObject(dice, writeFields(dice, kind.fields))
  const sample = dice.pick(kind.samples)
  return kind.json === "literal" || (kind.json && dice.oneIn(2)) ? sample || "null" : JSON.stringify(sample)
}

const eachObject = (read: (line: string) => unknown) =>
  lineByLine((line) => {
    if (trim(line) === "") return undefined
    return isObject(trim(line)) ? (read(trim(line)) ?? new Bad()) : new Bad({ _tag: "InvalidSyntax" })
  })

const writeRecord = (dice: Dice) => {
  const [keyword, fields] = dice.pick(Object.entries(model))
  return writeObject(dice, [["type", `"${keyword}"`], ...writeFields(dice, fields)])
}

const deep = { int: optional(int), text, side: optional(side) }

export const jsonl: Array<Target> = [
  {
    format: Format.jsonl(linesOf(model), { tag: "type" }),
    write: (dice) => someLines(dice, () => writeRecord(dice)),
    reference: eachObject((line) => {
      const own = members(withSource(line), names)
      const keyword = own && value(own.get("type"), text)
      return typeof keyword === "string"
        ? namedAction(model, keyword, (name, kind) => value(own!.get(name), kind))
        : undefined
    })
  },
  {
    format: Format.jsonl(Format.line("x", fieldsOf(deep)), { paths: { int: "a[1]", text: "b.text", side: "b.side" } }),
    write: (dice) =>
      someLines(dice, () =>
        writeObject(dice, [
          ["a", writeValue(dice, array(int))],
          ["b", writeValue(dice, struct({ text, side }))]
        ])
      ),
    reference: eachObject((line) => {
      const own = members(withSource(line), ["a", "b"])
      const [a, b] = [own?.get("a") ?? [], own?.get("b") ?? {}]
      if (!own || !Array.isArray(a) || typeof b !== "object" || Array.isArray(b)) return undefined
      const inner = members(b, ["text", "side"])
      return (
        inner && namedAction({ x: deep }, "x", (name, kind) => value(name === "int" ? a[1] : inner.get(name), kind))
      )
    })
  }
]

export const jsonArray = Format.json(linesOf(model), { tag: "type" })

/** Some items, and the array of them in some layout. */
export const writeArray = (dice: Dice) => {
  const gap = () => dice.pick(["", "", "", " ", "\n", "\r\n  ", "\r"])
  const items = dice.upTo(4, () => writeRecord(dice)).filter(isObject)
  const spread = items.map((item) =>
    item.replace(/"(?:[^"\\]|\\.)*"|[{,]/g, (token) => token + (dice.oneIn(6) ? gap() : ""))
  )
  return { items, text: `${gap()}[${gap()}${spread.map((item) => gap() + item + gap()).join()}]${gap()}` }
}

const Event = Schema.Union(
  Schema.TaggedStruct("A", { int: Schema.Int, text: Schema.optional(Schema.String) }),
  Schema.TaggedStruct("B", { bigint: Schema.Union(Schema.BigIntFromSelf, Schema.Number), grid: Schema.Unknown })
)
const decode = Schema.decodeUnknownEither(Event)

const exactly = (line: string) =>
  JSON.parse(
    line.replace(tokens, (token) => {
      const whole = /^(-?\d+)(?:\.0+)?$/.exec(token)?.[1]
      return whole === undefined || Number.isSafeInteger(+whole) ? token : `{"exactly":"${whole}"}`
    }),
    (_, own) => (own?.exactly ? BigInt(own.exactly) : own)
  )

const isWhole = (json: any) =>
  typeof json !== "string" || (json[0] === "s" ? json.isWellFormed() : Math.abs(+json.slice(1)) !== Infinity)

const survives = (json: any): boolean => {
  if (typeof json !== "object" || json === null) return isWhole(json)
  const names = Object.keys(json).map((key) => key.replace(/^\d+:/, ""))
  return new Set(names).size === names.length && Object.values(json).every(survives)
}

export const schema: Array<Target> = [
  {
    format: Format.jsonlSchema(Event),
    write: (dice) =>
      someLines(dice, () =>
        writeObject(dice, [
          ["_tag", dice.pick(['"A"', '"B"'])],
          ...writeFields(dice, dice.oneIn(2) ? { int, text } : { int, bigint, grid: array(float) })
        ])
      ),
    reference: eachObject((line) => {
      const own = members(withSource(line), ["_tag", "int", "text", "bigint", "grid"])
      const isSound = own && [...own].every(([name, json]) => (name === "grid" ? survives(json) : isWhole(json)))
      return isSound ? Either.getOrUndefined(decode(exactly(line))) : undefined
    })
  }
]
