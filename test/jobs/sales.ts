// Random exports of sales, and machines for them whose states combine.
import { Aggregate, Field, Format, Machine } from "../../src/index.ts"
import type { Random } from "./support.ts"

const sale = Format.line("Sale", { shop: Field.text(), amount: Field.decimal({ places: 2 }) })
export const csv = Format.csv(sale, { footer: /^Total/, comment: "#" })

const grouped = Aggregate.groupBy(csv, {
  key: "shop",
  aggregate: {
    sum: Aggregate.sum("amount"),
    first: Aggregate.first("amount"),
    last: Aggregate.last("amount"),
    kinds: Aggregate.distinct("amount")
  }
})
const joined = Machine.make(csv, {
  initial: "",
  on: { Sale: (all, { amount }) => Machine.next(`${all}${amount},`) },
  combine: (earlier, later) => earlier + later,
  finish: (all) => [all]
})
const numbered = Machine.fromStep({ initial: 0, step: (n, row) => Machine.emit(n + 1, [n, row]) })
export const machines = [
  grouped,
  joined,
  Machine.filterActions(Machine.mapOutputs(grouped, Object.values), ({ amount }) => amount % 2 === 0),
  Machine.andThen(grouped, numbered),
  Machine.all({ a: Machine.andThen(joined, numbered), b: grouped })
]

/** A file as people save them, with `oddity` in a hundred lines out of the ordinary. */
export const sales = ({ below, pick }: Random, oddity: number, rows = 100 + below(400)) => {
  const [end, mark] = [pick("\n", "\r\n", "\r"), pick(".", ",")]
  let isSwapped = false
  const row = (shop: string, amount = `${below(50)}${pick("", `${mark}5`)}`) =>
    isSwapped ? `${amount};${shop}` : `${shop};${amount}`
  const odd = [
    () => "",
    () => "# a comment",
    () => row(`"two${end}lines"`),
    () => row(`"a;1${end}b ""quoted"" one${end}long enough for a cut to fall in it${end}"`),
    () => row("shop;amount".slice(below(4), 4), "many"),
    () => row("x", mark === "." ? "1,5" : "1.5"),
    () => row('"unclosed'),
    () => row("z".repeat(300)),
    () => ((isSwapped = below(4) === 0), row("shop", "amount")),
    () => `Total;9${end}${pick("", `${row("below")}${end}`)}${row("shop", "amount")}`
  ]
  const lines = Array.from({ length: rows }, () =>
    below(100) < oddity ? pick(...odd)() : row(pick("a", "b", "ü", "😀"))
  )
  const text = `${pick("", `Sales${end}`)}shop;amount${end}${lines.join(end)}${pick("", end)}`
  return pick(Buffer.from(text), Buffer.from(`\ufeff${text}`), Buffer.from(`\ufeff${text}`, "utf16le"))
}
