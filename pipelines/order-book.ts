import { Field, Format, Machine, Pipeline, SortedMap } from "linemill"

const symbol = Field.text({ foldCase: "upper" })
const id = Field.text()
/** In hundredths. */
const price = Field.decimal({ places: 2, min: 1 })
const quantity = Field.int({ min: 1 })

export const orders = Format.oneOf(
  Format.line("Limit", "limit", { symbol, id, side: Field.choice("buy", "sell"), price, quantity }),
  Format.line("Cancel", "cancel", { symbol, id })
)

export const trades = Format.csv(Format.line("Trade", { symbol, buy_id: id, sell_id: id, price, quantity }))

interface Order {
  readonly id: string
  /** The price, negated for a bid. So the best of either side sorts first, and the bids before the asks. */
  readonly rank: number
  readonly arrival: number
  readonly quantity: number
}

/** The orders at one price, oldest first. */
type Level = SortedMap.SortedMap<number, Order>

export interface Book {
  readonly levels: SortedMap.SortedMap<number, Level>
  readonly resting: SortedMap.SortedMap<string, Order>
  readonly arrivals: number
}

const emptyLevel: Level = SortedMap.empty()
const initial: Book = { levels: SortedMap.empty(), resting: SortedMap.empty(), arrivals: 0 }

const withOrder = ({ arrivals, levels, resting }: Book, order: Order): Book => ({
  levels: SortedMap.update(levels, order.rank, (level = emptyLevel) => SortedMap.set(level, order.arrival, order)),
  resting: SortedMap.set(resting, order.id, order),
  arrivals: arrivals + 1
})

const withoutOrder = ({ arrivals, levels, resting }: Book, { arrival, id, rank }: Order): Book => ({
  levels: SortedMap.update(levels, rank, (level = emptyLevel) =>
    SortedMap.size(level) > 1 ? SortedMap.remove(level, arrival) : undefined
  ),
  resting: SortedMap.remove(resting, id),
  arrivals
})

/** The order on the other side that one of this rank would trade with first. */
const match = ({ levels }: Book, rank: number): Order | undefined => {
  const best = rank < 0 ? SortedMap.higher(levels, 0) : SortedMap.first(levels)
  return best !== undefined && best[0] * rank < 0 && best[0] + rank <= 0 ? SortedMap.first(best[1])?.[1] : undefined
}

export const machine = Machine.keyed(orders, {
  key: "symbol",
  initial,
  drop: (book) => SortedMap.size(book.resting) === 0,
  on: {
    Limit: (before, { id, price, quantity, side, symbol }) => {
      if (SortedMap.has(before.resting, id)) return Machine.reject({ _tag: "DuplicateOrder", symbol, id })
      const rank = side === "buy" ? -price : price
      const made: Array<Format.Action<typeof trades>> = []
      let book = before
      let left = quantity
      for (let other; left > 0 && (other = match(book, rank));) {
        const traded = Math.min(left, other.quantity)
        const [buy_id, sell_id] = side === "buy" ? [id, other.id] : [other.id, id]
        made.push({ _tag: "Trade", symbol, buy_id, sell_id, price: Math.abs(other.rank), quantity: traded })
        left -= traded
        book =
          traded < other.quantity
            ? withOrder(book, {
                id: other.id,
                rank: other.rank,
                arrival: other.arrival,
                quantity: other.quantity - traded
              })
            : withoutOrder(book, other)
      }
      return Machine.emitAll(
        left > 0 ? withOrder(book, { id, rank, arrival: book.arrivals, quantity: left }) : book,
        made
      )
    },

    Cancel: (book, { id, symbol }) => {
      const order = SortedMap.get(book.resting, id)
      return order ? Machine.next(withoutOrder(book, order)) : Machine.reject({ _tag: "UnknownOrder", symbol, id })
    }
  }
})

export default Pipeline.make({
  name: "order-book",
  description: "Matches limit orders from CSV, and prints the trades",
  version: 1,
  input: Format.csv(orders, { tag: "type" }),
  machine,
  output: trades
})
