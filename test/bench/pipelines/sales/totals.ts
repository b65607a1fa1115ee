// A user's own job: the sales of each shop, from an export with other columns too.
import { Aggregate, Field, Format, Pipeline } from "linemill"

export const shop = Field.text()
export const amount = Field.decimal({ places: 2 })
export const sale = Format.line("Sale", { shop, amount })

export const machine = Aggregate.groupBy(sale, {
  key: "shop",
  aggregate: { sales: Aggregate.count(), total: Aggregate.sum("amount") },
  tag: "Shop"
})

export const output = Format.csv(Format.line("Shop", { shop, sales: Field.int(), total: amount }), { header: false })

export const totals = (input: Format.Format<Format.Action<typeof sale>>) =>
  Pipeline.make({ name: "sales", input, machine, output })
