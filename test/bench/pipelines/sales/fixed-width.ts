import { Format } from "linemill"
import { sale, totals } from "./totals.ts"

export default totals(Format.fixedWidth(sale, { columns: { shop: [34, 45], amount: [66, 73] }, ragged: true }))
