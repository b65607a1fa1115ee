import { Format } from "linemill"
import { type Kind, kinds, linesOf, type Model, namedAction, trim } from "./kinds.ts"
import { Bad, lineByLine, someLines, type Target } from "./Target.ts"

const { decimal, int, iso, optional, side, text, word } = kinds

const model: Model = { a: { text, int, note: optional(text) }, b: { side, decimal, word }, c: { iso } }
const widths: Record<string, number> & { type: number } = {
  type: 2,
  text: 9,
  int: 10,
  note: 4,
  side: 4,
  decimal: 8,
  word: 6,
  iso: 25
}

export const fixedWidth: Array<Target> = [
  {
    format: Format.fixedWidth(linesOf(model), { tag: "type", columns: widths, comment: "x", ragged: true }),
    write: (dice) =>
      someLines(dice, () => {
        const [keyword, fields] = dice.pick(Object.entries(model))
        const cells = Object.entries(fields).map(([name, { samples }]) =>
          dice.pick(samples)[dice.oneIn(2) ? "padEnd" : "padStart"](widths[name]!)
        )
        return `${keyword} ${cells.join("")}`
      }),
    reference: lineByLine((line) => {
      if (trim(line) === "" || line.startsWith("x")) return undefined
      const characters = Array.from(line)
      const take = (name: string) => trim(characters.splice(0, widths[name]).join(""))
      return namedAction(model, take("type"), (name, kind) => kind.read(take(name), ".,")) ?? new Bad()
    })
  }
]

const controls: Record<string, string> = { 0: "\0", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r", Z: "\x1a" }
const PADDING = "[ \\u00a0\\u3000]*"
const cellPattern = new RegExp(
  `${PADDING}((?:\\\\(?:\\r\\n|[^])|[^\\\\\\t\\r\\n])*?)${PADDING}(\\t|\\r\\n|\\r|\\n)`,
  "uy"
)
const unescaped = (cell: string) => (cell === "\\N" ? "" : cell.replace(/\\([^])/g, (_, own) => controls[own] ?? own))
const columns: Record<string, Kind> = { int, text, note: optional(text) }

export const dump: Array<Target> = [
  {
    format: Format.csv(linesOf({ row: columns }), {
      header: false,
      separator: "\t",
      quote: false,
      escape: "\\",
      ragged: true,
      columns: { int: 1, text: 2, note: 3 } as {}
    }),
    write: (dice) => {
      const cell = ({ samples }: Kind) =>
        dice.pick(samples).replace(/[\\\n\r]/g, (own) => `\\${dice.oneIn(2) ? own : JSON.stringify(own)[2]}`) || "\\N"
      // The last line ends any that a backslash has continued.
      return `${someLines(dice, () => Object.values(columns).map(cell).join("\t"))}\n1\tz\n`
    },
    reference: (all) => {
      const expected: ReturnType<Target["reference"]> = { actions: [], faults: [] }
      for (cellPattern.lastIndex = 0; cellPattern.lastIndex < all.length;) {
        while (all[cellPattern.lastIndex] === "\ufeff") cellPattern.lastIndex++
        const cells: Array<string> = []
        for (let end = "\t"; end === "\t";) {
          const match = cellPattern.exec(all)!
          cells.push(unescaped(match[1]!))
          end = match[2]!
        }
        if (!cells.some(Boolean)) continue
        const action = namedAction({ row: columns }, "row", (_, kind) => kind.read(cells.shift() ?? "", ".,"))
        if (action) expected.actions.push(action)
        else expected.faults.push({})
      }
      return expected
    }
  }
]
