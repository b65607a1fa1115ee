// What the queries share. Each names the columns that it needs, as its SQL does.
import { Field, Format, type Aggregate } from "linemill"

export const int = Field.int()
export const text = Field.text()
export const at = Field.timestamp("epochMillis")

export const wholeBid = { auction: int, bidder: int, price: int, channel: text, url: text, at, extra: text }
export const wholeBids = Format.csv(Format.line("Bid", wholeBid))

/** All the actions that share the greatest value. */
export const greatest = <A>(of: (action: A) => number): Aggregate.Aggregate<A, ReadonlyArray<A>, ReadonlyArray<A>> => ({
  initial: [],
  add: (best, action) => {
    const lead = best[0] === undefined ? 1 : of(action) - of(best[0])
    return lead < 0 ? best : lead > 0 ? [action] : [...best, action]
  },
  result: (best) => best
})
