/** One JSON object or array on each line. */
import { extraField, foundAt, problem } from "../../diagnostic/problem.ts"
import { skipBlanks } from "../../text/bytes.ts"
import { checkOptions } from "../../text/options.ts"
import { impossible, type Shape } from "../field/shape.ts"
import { jsonInOnePass } from "../onePass/json.ts"
import { compileLines } from "./builder.ts"
import { MOST_VALUES } from "./Cells.ts"
import type { JsonOptions, Step } from "./jsonOptions.ts"
import { Branch, branchPieces, gatherer, parsePath } from "./jsonPaths.ts"
import { JsonScanner, members } from "./JsonScanner.ts"
import { dialect, writer } from "./jsonValues.ts"
import { cellNames, checkKinds } from "./lines.ts"
import { compilePrinter } from "./printer.ts"
import type { Context, Line, ReadRecord, Syntax } from "./Syntax.ts"

/** The path of a name in the kind of line with this tag. */
type PathOf = (name: string, tag?: string) => ReadonlyArray<Step>

/** Cells that are the line's own properties are found as it is scanned. */
const flatReader = (lines: ReadonlyArray<Line>, { tag }: JsonOptions, { cells, place }: Context): ReadRecord => {
  const names = cellNames(lines, tag)
  const scanner = new JsonScanner(MOST_VALUES)
  const wanted = members(cells, names)
  const slot = (name: string): number => names.indexOf(name)
  const build = compileLines(lines, { ...dialect(cells, { scanner, place }), tagName: tag, slot })
  return ({ text }, start) => {
    cells.count = names.length
    return scanner.line(cells, text, start, wanted) ? build(text) : undefined
  }
}

const deepReader = (lines: ReadonlyArray<Line>, options: JsonOptions, pathOf: PathOf, context: Context): ReadRecord => {
  const { cells, place } = context
  const { root, slots } = wantedBy(lines, options, pathOf)
  const scanner = new JsonScanner(MOST_VALUES, root.isArray)
  const gather = gatherer(root, cells, scanner)
  const slot = (name: string, tag?: string): number => slots.get(JSON.stringify(pathOf(name, tag)))!
  const build = compileLines(lines, { ...dialect(cells, { scanner, place }), tagName: options.tag, slot })
  const widths = new Map(lines.map(({ fields, tag }) => [tag, fields.length + Number(options.tag !== undefined)]))
  return ({ text }, start) => {
    if (!scanner.line(cells, text, start)) return undefined
    const first = skipBlanks(text.bytes, start, cells.end)
    cells.count = slots.size
    for (let index = 0; index < slots.size; index++) cells.set(index, first, first)
    const action = gather(text, first) ? build(text) : undefined
    if (action === undefined || !options.arrays) return action
    for (let index = widths.get(action._tag)!; index < slots.size; index++) {
      const [from, to] = [cells.start(index), cells.stop(index)]
      if (from < to) return cells.fail(problem(extraField(foundAt(text.bytes, from, to)), from, to))
    }
    return action
  }
}

/** A cell for each path. Of a row that is an array, one more item is wanted, to tell that it has too many. */
const wantedBy = (lines: ReadonlyArray<Line>, { arrays, tag }: JsonOptions, pathOf: PathOf) => {
  const root = new Branch<number>()
  const slots = new Map<string, number>()
  const want = (steps: ReadonlyArray<Step>): void => {
    if (slots.has(JSON.stringify(steps))) return
    root.add(steps, slots.size)
    slots.set(JSON.stringify(steps), slots.size)
  }
  if (tag !== undefined) want(pathOf(tag))
  for (const line of lines) for (const [name] of line.fields) want(pathOf(name, line.tag))
  if (arrays) want([slots.size])
  return { root, slots }
}

export const jsonl = (lines: ReadonlyArray<Line>, options: JsonOptions, use: string): Syntax => {
  const { arrays = false, paths = {}, tag: tagName } = checkOptions(use, options, ["tag", "paths", "arrays"])
  checkOptions(`\`paths\` of ${use}`, paths, cellNames(lines, tagName))
  const pathOf: PathOf = (name, tag) => {
    if (!arrays) return Object.hasOwn(paths, name) && paths[name] !== undefined ? parsePath(paths[name]) : [name]
    const position = lines.find((line) => line.tag === tag)?.fields.findIndex(([own]) => own === name) ?? -1
    return [position + Number(tagName !== undefined)]
  }
  const pieces = <P>(line: Line, value: (name: string, shape: Shape) => P): Array<P | string> => {
    const record = new Branch<P | string>()
    if (tagName !== undefined) record.add(pathOf(tagName), JSON.stringify(line.keyword))
    for (const [name, shape] of line.fields) record.add(pathOf(name, line.tag), value(name, shape))
    return branchPieces(record)
  }
  const usage = (line: Line): string => pieces(line, (name) => `<${name}>`).join("")
  const hasPaths = Object.keys(paths).length > 0
  return {
    name: "JSON",
    lines,
    json: options,
    usage,
    check: () => {
      checkKinds(lines, "JSON", ["scalar", "array", "struct"])
      if (arrays && hasPaths) impossible("`arrays` and `paths` both say where the fields are")
      // These refuse paths that clash.
      wantedBy(lines, options, pathOf)
      lines.forEach(usage)
    },
    reader: (context) =>
      arrays || hasPaths ? deepReader(lines, options, pathOf, context) : flatReader(lines, options, context),
    onePass: jsonInOnePass(lines, options, pathOf),
    printer: () => compilePrinter(lines, (line) => pieces(line, (name, shape) => [name, writer(shape)] as const))
  }
}
