/** What `JSON.parse` would change without a word. As with fields, only the values that the Schema uses are checked. */
import type * as AST from "effect/SchemaAST"
import { foundAt, invalidField, invalidSyntax, type Problem, problem } from "../../diagnostic/problem.ts"
import { OPEN_BRACE, OPEN_BRACKET, QUOTE, textAt } from "../../text/bytes.ts"
import { clip, escapeControls } from "../../text/escape.ts"
import type { Text } from "../../text/Text.ts"
import type { Step } from "./jsonOptions.ts"
import { pathText } from "./jsonPaths.ts"
import { AGAIN, type JsonScanner } from "./JsonScanner.ts"

/** How many values there are inside a parsed one; NaN if a number has overflowed, or a string is half a character. */
export const valuesIn = (json: any): number => {
  if (typeof json === "number") return Number.isFinite(json) ? 0 : NaN
  if (typeof json === "string") return json.isWellFormed() ? 0 : NaN
  if (typeof json !== "object" || json === null) return 0
  let count = 0
  if (Array.isArray(json)) for (const item of json) count += 1 + valuesIn(item)
  else for (const name of Object.keys(json)) count += 1 + valuesIn(name) + valuesIn(json[name])
  return count
}

/** A Schema, and every other that is applied to the same JSON value. */
export const layers = (ast: AST.AST): Array<AST.AST> => {
  if (ast._tag === "Refinement") return [ast, ...layers(ast.from)]
  if (ast._tag === "Transformation") return layers(ast.from)
  if (ast._tag === "Union") return ast.types.flatMap(layers)
  return ast._tag === "Suspend" ? layers(ast.f()) : [ast]
}

const childrenAt = (ast: AST.AST, step: Step): Array<AST.AST> => {
  if (ast._tag === "TypeLiteral") {
    const named = ast.propertySignatures.filter(({ name }) => name === step)
    return [...named, ...ast.indexSignatures].map(({ type }) => type)
  }
  if (ast._tag === "TupleType") {
    const element = ast.elements[step as number]
    return (element ? [element] : ast.rest).map(({ type }) => type)
  }
  return ["UnknownKeyword", "AnyKeyword", "ObjectKeyword", "Declaration"].includes(ast._tag) ? [ast] : []
}

const wantsInteger = (ast: AST.AST): boolean =>
  (ast.annotations[Symbol.for("effect/annotation/JSONSchema")] as { type?: string } | undefined)?.type === "integer"

/** Whether a literal has a digit other than 0 after its point, once its exponent has moved that. */
const hasFraction = (literal: string): boolean => {
  const [, whole = "", fraction = "", exponent = "0"] = /(\d+)(?:\.(\d+))?(?:e(.+))?/i.exec(literal)!
  return /[1-9]/.test((whole + fraction).slice(Math.max(0, whole.length + Number(exponent))))
}

const lackOf = (literal: string, asts: ReadonlyArray<AST.AST>): string | undefined => {
  if (literal.charCodeAt(0) === QUOTE)
    return JSON.parse(literal).isWellFormed() ? undefined : "text of whole characters"
  if (!/^[-\d]/.test(literal) || /^-?\d+(?:\.0+)?$/.test(literal)) return undefined
  if (!Number.isFinite(Number(literal))) return "a finite number"
  const isRounded = Number.isInteger(Number(literal)) && hasFraction(literal)
  return isRounded && asts.some(wantsInteger) ? "an integer" : undefined
}

/** The first such fault in a value that has been scanned. */
export const audit = (scanner: JsonScanner, text: Text, start: number, root: AST.AST): Problem | undefined => {
  const { bytes } = text
  let fault: Problem | undefined
  const check = (from: number, to: number, asts: ReadonlyArray<AST.AST>, path: ReadonlyArray<Step>): boolean => {
    const expected = lackOf(textAt(bytes, from, to), asts)
    if (expected === undefined) return true
    const found = foundAt(bytes, from, to)
    fault = problem(
      invalidField(escapeControls(clip(pathText(path), 80)), expected, found, escapeControls(found)),
      from,
      to
    )
    return false
  }
  const visit = (from: number, to: number, asts: ReadonlyArray<AST.AST>, path: ReadonlyArray<Step>): boolean => {
    if (bytes[from] !== OPEN_BRACE && bytes[from] !== OPEN_BRACKET) return check(from, to, asts, path)
    const below = (step: Step): Array<AST.AST> => [
      ...new Set(asts.flatMap((ast) => childrenAt(ast, step)).flatMap(layers))
    ]
    let index = 0
    if (bytes[from] === OPEN_BRACKET) {
      const onItem = (_: Text, item: number, end: number): boolean => {
        const used = below(index++)
        return used.length === 0 || visit(item, end, used, [...path, index - 1])
      }
      return scanner.array(text, from, AGAIN, onItem) >= 0
    }
    const seen = new Set<string>()
    for (const [key, keyEnd, value, end] of scanner.entries(text, from)) {
      const name: string = JSON.parse(textAt(bytes, key, keyEnd))
      const used = below(name)
      if (used.length === 0) continue
      if (seen.has(name)) fault = problem(invalidSyntax("each property only once", foundAt(bytes, key, end)), key, key)
      if (fault || !check(key, keyEnd, used, [...path, "a name"]) || !visit(value, end, used, [...path, name]))
        return false
      seen.add(name)
    }
    return true
  }
  visit(start, start, layers(root), [])
  return fault
}
