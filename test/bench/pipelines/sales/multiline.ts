import { Field, Format } from "linemill"
import { amount, shop, totals } from "./totals.ts"

export default totals(
  Format.multiline(
    Format.log("{} {} {shop} {amount} {message}", Format.line("Sale", { shop, amount, message: Field.text() })),
    { start: /^\d{4}-/ }
  )
)
