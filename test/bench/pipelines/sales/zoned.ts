import { Field, Format } from "linemill"
import { amount, shop, totals } from "./totals.ts"

export default totals(
  Format.csv(Format.line("Sale", { at: Field.timestamp("%d.%m.%Y %H:%M:%S", { zone: "Europe/Berlin" }), shop, amount }))
)
