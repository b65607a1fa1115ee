import { Format, Pipeline } from "linemill"
import { machine, orders, trades } from "./order-book.ts"

export default Pipeline.make({
  name: "order-book-jsonl",
  description: "Matches limit orders from JSON Lines, and prints the trades",
  version: 2,
  input: Format.jsonl(orders, { tag: "type" }),
  machine,
  output: trades
})
