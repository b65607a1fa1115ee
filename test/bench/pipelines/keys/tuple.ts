import { Field, Format } from "linemill"
import { counting } from "./counting.ts"

export default counting(Format.line("Seen", { region: Field.word(), id: Field.int() }), ({ id, region }) => [
  region,
  id
])
