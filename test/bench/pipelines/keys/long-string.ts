import { Field, Format } from "linemill"
import { counting } from "./counting.ts"

export default counting(Format.line("Seen", { id: Field.word() }), ({ id }) => id)
