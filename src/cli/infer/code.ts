/** Pieces of TypeScript. Whatever comes from the file reaches the generated code through `literal` or `escapeRegExp`. */
import { clip, escapeControls } from "../../internal/text/escape.ts"

export type Literal = string | number | boolean | RegExp | undefined | ReadonlyArray<Literal> | Options

export interface Options {
  readonly [name: string]: Literal
}

/** Latin, Cyrillic, kana, ideographs and Hangul: letters in every version of Unicode, and all visible. */
const IDENTIFIER = /^(?!\d)[\w$À-ÖØ-öø-žЀ-џぁ-ゔァ-ヺ一-龥가-힣]+$/

export const key = (name: string): string => (IDENTIFIER.test(name) ? name : literal(name))

const given = (options: object): Array<[string, Literal]> =>
  Object.entries(options).filter(([, value]) => value !== undefined)

/** It never has a line break or an invisible character in it, so it is safe in a `//` comment too. */
export const literal = (value: Literal): string => {
  if (typeof value === "string") return escapeControls(JSON.stringify(value))
  if (typeof value !== "object" || value instanceof RegExp) return escapeControls(String(value))
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`
  const entries = given(value).map(([name, own]) => `${key(name)}: ${literal(own)}`)
  return entries.length === 0 ? "" : `{ ${entries.join(", ")} }`
}

export const example = (text: string): string => literal(clip(text, 40))

export const escapeRegExp = (text: string): string => escapeControls(text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"))

/** Matches the text, with any numbers in place of its own: the next export will have others. */
export const withAnyNumbers = (text: string): string => text.split(/\d+/).map(escapeRegExp).join("\\d+")

/** Arguments that are absent or empty are left out. */
export const call = (name: string, ...values: ReadonlyArray<Literal>): string => {
  const written = values.filter((value) => value !== undefined).map(literal)
  return `${name}(${written.filter((value) => value !== "").join(", ")})`
}

export const WIDTH = 110

export const indent = (text: string): string => text.replace(/^/gm, "  ")

/** An object on as many lines as it needs, after `used` characters of its first. */
export const block = (options: object, used: number): string => {
  const entries = given(options).map(([name, value]) => {
    const isNested = typeof value === "object" && !Array.isArray(value) && !(value instanceof RegExp)
    return `${key(name)}: ${isNested ? block(value, name.length + 4) : literal(value)}`
  })
  const inline = `{ ${entries.join(", ")} }`
  if (entries.length === 0) return ""
  return used + inline.length <= WIDTH && !inline.includes("\n") ? inline : `{\n${indent(entries.join(",\n"))}\n}`
}

/** The code of one field. */
export interface FieldCode {
  /** With `fields`, only what comes before them. */
  readonly code: string
  readonly fields?: FieldCodes | undefined
  readonly after?: string | undefined
  /** What to call it where several fields share it. */
  readonly noun: string
  readonly comment?: string | undefined
  /** The field to print its values with, where this one would not give ISO. */
  readonly printed?: string | undefined
}

export type FieldCodes = ReadonlyArray<readonly [name: string, field: FieldCode]>

export const TEXT: FieldCode = { code: "Field.text()", noun: "text" }

/** The field as the first argument of a constructor. */
export const inside = (name: "optional" | "array", field: FieldCode, options: Options = {}): FieldCode => {
  const end = literal(options) === "" ? ")" : `, ${literal(options)})`
  return {
    ...field,
    code: `Field.${name}(${field.code}${field.fields ? "" : end}`,
    after: field.fields && `${field.after}${end}`,
    noun: name === "array" ? `${field.noun}List` : `optional${field.noun.replace(/^./, (own) => own.toUpperCase())}`,
    printed: field.printed && `Field.${name}(${field.printed})`
  }
}
