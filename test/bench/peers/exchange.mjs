// A mutable matching engine: per symbol, the resting orders by id and each side's price levels, best last.

// A level's rank is its price, negated for sellers, so that both sides sort the same way.
const position = (levels, rank) => {
  let low = 0, high = levels.length
  while (low < high) {
    const mid = (low + high) >> 1
    if (levels[mid].rank < rank) low = mid + 1
    else high = mid
  }
  return low
}

const remove = (book, order) => {
  const { level, previous, next } = order
  book.orders.delete(order.id)
  if (previous === null) level.first = next
  else previous.next = next
  if (next === null) level.last = previous
  else next.previous = previous
  if (level.first !== null) return
  const levels = level.rank > 0 ? book.bids : book.asks
  levels.splice(position(levels, level.rank), 1)
}

const rest = (book, levels, rank, id, quantity) => {
  const at = position(levels, rank)
  if (at === levels.length || levels[at].rank !== rank) levels.splice(at, 0, { rank, first: null, last: null })
  const level = levels[at], order = { id, quantity, level, previous: level.last, next: null }
  if (level.last === null) level.first = order
  else level.last.next = order
  level.last = order
  book.orders.set(id, order)
}

export const makeExchange = (onTrade) => {
  const books = new Map()
  return {
    limit(symbol, id, buying, cents, quantity) {
      let book = books.get(symbol)
      if (book === undefined) books.set(symbol, (book = { orders: new Map(), bids: [], asks: [] }))
      const rank = buying ? cents : -cents, opposite = buying ? book.asks : book.bids
      while (quantity > 0 && opposite.length > 0) {
        const best = opposite[opposite.length - 1]
        if (rank + best.rank < 0) break
        const resting = best.first, traded = Math.min(quantity, resting.quantity)
        onTrade(symbol, buying ? id : resting.id, buying ? resting.id : id, Math.abs(best.rank), traded)
        quantity -= traded
        if ((resting.quantity -= traded) === 0) remove(book, resting)
      }
      if (quantity > 0) rest(book, buying ? book.bids : book.asks, rank, id, quantity)
    },

    /** Returns whether the order was resting. */
    cancel(symbol, id) {
      const book = books.get(symbol), order = book?.orders.get(id)
      if (order !== undefined) remove(book, order)
      return order !== undefined
    }
  }
}
