// An auction site's events, in the proportions that Nexmark (github.com/nexmark/nexmark) gives as its defaults:
// 10,000 events a second; of every 50, one person, three auctions and 46 bids, of about 200, 500 and 100 bytes.
import { between, pick, random, times, word } from "./random.mjs"

const OPENING = Date.UTC(2026, 2, 14)
const FIRST_ID = 1000
const STATES = ["AZ", "CA", "ID", "OR", "WA", "WY"]
const CHANNELS = ["search", "mail", "app", "partner"]

/** The first of the latest hundred, which draws a large share of the traffic. */
const hot = (count) => Math.floor((count - 1) / 100) * 100

/** One of the `latest`, or of the ten that are still to come. */
const recent = (count, latest) => between(Math.max(0, count - latest), count + 9)

/** In cents, spread evenly over six orders of magnitude. */
const price = () => Math.round(10 ** (random() * 6) * 100)

export function* nexmark(events) {
  const letters = word(100_000, 100_000)
  const text = (low, high) => {
    const from = between(0, letters.length - high)
    return letters.slice(from, from + between(low, high))
  }
  const cities = times(10, () => word(4, 12))
  const names = times(100, () => `${word(4, 6)} ${word(5, 7)}`)

  yield ["side.csv", "#,key,value"]
  for (let key = 0; key < 10_000; key++) yield ["side.csv", `${key},${key},${text(4, 8)}`]
  yield ["person.csv", "#,id,name,email,card,city,state,at,extra"]
  yield ["auction.csv", "#,id,item,description,opening,reserve,at,expires,seller,category,extra"]
  yield ["bid.csv", "#,auction,bidder,price,channel,url,at,extra"]

  let [people, auctions] = [0, 0]
  for (let n = 0; n < events; n++) {
    const at = OPENING + Math.floor(n / 10)
    if (n % 50 === 0) {
      const contact = `${pick(names)},${text(7, 7)}@example.com,${times(4, () => between(1000, 9999)).join(" ")}`
      yield [
        "person.csv",
        `${n},${FIRST_ID + people++},${contact},${pick(cities)},${pick(STATES)},${at},${text(85, 125)}`
      ]
    } else if (n % 50 < 4) {
      const seller = FIRST_ID + (random() < 3 / 4 ? hot(people) : recent(people, 1000))
      const opening = price()
      // On average it lasts as long as a hundred more take to open.
      const terms = `${opening},${opening + price()},${at},${at + between(1, 333)},${seller},${between(10, 14)}`
      yield ["auction.csv", `${n},${FIRST_ID + auctions++},${text(3, 20)},${text(3, 100)},${terms},${text(290, 440)}`]
    } else {
      const auction = FIRST_ID + (random() < 1 / 2 ? hot(auctions) : recent(auctions, 100))
      const bidder = FIRST_ID + (random() < 3 / 4 ? hot(people) + 1 : recent(people, 1000))
      const source = `${pick(CHANNELS)},https://example.com/${text(6, 10)}`
      yield ["bid.csv", `${n},${auction},${bidder},${price()},${source},${at},${text(18, 28)}`]
    }
  }
}
