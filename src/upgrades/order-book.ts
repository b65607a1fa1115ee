import orderBook, { type Book } from "../../pipelines/order-book.ts"
import { SortedMap } from "../index.ts"

export * from "../../pipelines/order-book.ts"

/** Its `levels` hold the same orders again. A rank is the price, negated for a bid. */
export interface Version1 {
  readonly resting: SortedMap.SortedMap<string, { id: string; rank: number; arrival: number; quantity: number }>
  readonly arrivals: number
}

const bookOf = ({ arrivals, resting }: Version1): Book => {
  const orders = [...SortedMap.values(resting)]
  const queue = (sign: number): Book["bids"] =>
    SortedMap.fromIterable(
      orders
        .filter(({ rank }) => Math.sign(rank) === sign)
        .map(({ arrival, id, quantity, rank }) => [[rank, arrival], { id, quantity }] as const)
    )
  const places = SortedMap.fromIterable(orders.map(({ arrival, id, rank }) => [id, [rank, arrival]] as const))
  return { bids: queue(-1), asks: queue(1), resting: places, arrivals }
}

const fromVersion1 = (books: SortedMap.SortedMap<string, Version1>): SortedMap.SortedMap<string, Book> =>
  SortedMap.fromIterable(Array.from(books, ([symbol, book]) => [symbol, bookOf(book)] as const))

export default { ...orderBook, upgrade: { 1: fromVersion1 } }
