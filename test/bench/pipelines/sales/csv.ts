import { Format } from "linemill"
import { sale, totals } from "./totals.ts"

export default totals(Format.csv(sale))
