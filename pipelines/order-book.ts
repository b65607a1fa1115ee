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

/** Best price first, then oldest first. A bid's price is negated, so the highest sorts first, and shows its side. */
type Priority = readonly [price: number, arrival: number]
type Queue = SortedMap.SortedMap<Priority, { readonly id: string; readonly quantity: number }>

export interface Book {
  readonly bids: Queue
  readonly asks: Queue
  readonly resting: SortedMap.SortedMap<string, Priority>
  readonly arrivals: number
}

const initial: Book = { bids: SortedMap.empty(), asks: SortedMap.empty(), resting: SortedMap.empty(), arrivals: 0 }

export const machine = Machine.keyed(orders, {
  key: "symbol",
  initial,
  drop: (book) => SortedMap.size(book.resting) === 0,
  on: {
    Limit: (book, { id, price, quantity, side, symbol }) => {
      if (SortedMap.has(book.resting, id)) return Machine.reject({ _tag: "DuplicateOrder", symbol, id })
      const buying = side === "buy"
      const priority: Priority = [buying ? -price : price, book.arrivals]
      const made: Array<Format.Action<typeof trades>> = []
      let own = buying ? book.bids : book.asks
      let other = buying ? book.asks : book.bids
      let { resting } = book
      let left = quantity

      while (left > 0) {
        const best = SortedMap.first(other)
        if (best === undefined || best[0][0] + priority[0] > 0) break
        const [place, order] = best
        const traded = Math.min(left, order.quantity)
        const [buy_id, sell_id] = buying ? [id, order.id] : [order.id, id]
        made.push({ _tag: "Trade", symbol, buy_id, sell_id, price: Math.abs(place[0]), quantity: traded })
        left -= traded
        if (traded < order.quantity) {
          other = SortedMap.set(other, place, { id: order.id, quantity: order.quantity - traded })
        } else {
          other = SortedMap.remove(other, place)
          resting = SortedMap.remove(resting, order.id)
        }
      }

      if (left > 0) {
        own = SortedMap.set(own, priority, { id, quantity: left })
        resting = SortedMap.set(resting, id, priority)
      }
      const after = { bids: buying ? own : other, asks: buying ? other : own, resting, arrivals: book.arrivals + 1 }
      return Machine.emitAll(after, made)
    },

    Cancel: ({ arrivals, asks, bids, resting }, { id, symbol }) => {
      const place = SortedMap.get(resting, id)
      if (place === undefined) return Machine.reject({ _tag: "UnknownOrder", symbol, id })
      return Machine.next({
        bids: place[0] < 0 ? SortedMap.remove(bids, place) : bids,
        asks: place[0] > 0 ? SortedMap.remove(asks, place) : asks,
        resting: SortedMap.remove(resting, id),
        arrivals
      })
    }
  }
})

export default Pipeline.make({
  name: "order-book",
  description: "Matches limit orders from CSV, and prints the trades",
  version: 2,
  input: Format.csv(orders, { tag: "type" }),
  machine,
  output: trades
})
