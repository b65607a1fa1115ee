// Inputs for the pipelines that read delimited text, CSV, JSON Lines and logs.
import { makeExchange } from "../peers/exchange.mjs"
import { between, distinct, foreignWord, pick, random, times, word } from "./random.mjs"

/** One name in ten is not ASCII, and some have two words. */
export function* stationStats(lines, { stations = 400 } = {}) {
  const capitalised = (text) => text[0].toUpperCase() + text.slice(1)
  const name = distinct(() => {
    const spell = random() < 0.1 ? foreignWord : word
    return times(random() < 0.15 ? 2 : 1, () => capitalised(spell(3, 11))).join(" ")
  })
  const places = times(stations, () => ({ name: name(), usual: between(-100, 300) }))
  for (let i = 0; i < lines; i++) {
    const place = pick(places)
    const temperature = ((place.usual + between(-200, 200) + between(-200, 200)) / 10).toFixed(1)
    yield `${place.name};${temperature}`
  }
}

/** Orders near a drifting price, in 500 symbols. The book is simulated, as only a resting order may be cancelled. */
function* orders(count) {
  const exchange = makeExchange(() => {})
  const ticker = distinct(() => word(3, 5).toUpperCase())
  const markets = times(500, () => ({ symbol: ticker(), cents: between(500, 50_000), placed: [] }))

  const cancelAny = ({ symbol, placed }) => {
    while (placed.length > 0) {
      const [id] = placed.splice(between(0, placed.length - 1), 1)
      if (exchange.cancel(symbol, id)) return { type: "cancel", symbol, id }
    }
  }

  const place = (market, id) => {
    market.cents = Math.max(100, market.cents + (random() < 0.1 ? between(-1, 1) : 0))
    const buying = random() < 0.5
    const distance = random() < 0.15 ? -between(0, 10) : between(1, 40)
    const cents = market.cents + (buying ? -distance : distance)
    const quantity = between(1, 50) * 10
    exchange.limit(market.symbol, id, buying, cents, quantity)
    market.placed.push(id)
    return { type: "limit", symbol: market.symbol, id, side: buying ? "buy" : "sell", price: cents / 100, quantity }
  }

  for (let i = 0; i < count; i++) {
    const market = pick(markets)
    // Cancels grow likelier with depth, which keeps each book at some hundreds of orders.
    const depth = market.placed.length
    const cancel = random() < (0.5 * depth) / (depth + 50) ? cancelAny(market) : undefined
    yield cancel ?? place(market, `o${i}`)
  }
}

export function* orderBook(lines) {
  yield "type,symbol,id,side,price,quantity"
  for (const { type, symbol, id, side, price, quantity } of orders(lines)) {
    yield [type, symbol, id, side, price?.toFixed(2), quantity].join(",")
  }
}

export function* orderBookJsonl(lines) {
  for (const order of orders(lines)) yield JSON.stringify(order)
}

const AGENTS = [
  "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/120.0.0.0 Safari/537.36",
  "Mozilla/5.0 (iPhone; CPU iPhone OS 17_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148",
  "Mozilla/5.0 (X11; Linux x86_64; rv:121.0) Gecko/20100101 Firefox/121.0",
  "curl/8.4.0"
]

const apacheTime = (seconds) => {
  const [, day, month, year, time] = new Date(seconds * 1000).toUTCString().split(" ")
  return `${day}/${month}/${year}:${time} +0200`
}

/** Twenty requests a second, about fifteen to a visit. One line in five is up to five seconds late. */
export function* visits(lines) {
  const address = () => `10.${between(0, 255)}.${between(0, 255)}.${between(1, 254)}`
  const clients = times(50_000, () => ({ address: address(), agent: pick(AGENTS) }))
  const paths = times(2000, () => `/${word(3, 10)}/${word(4, 16)}${pick([".html", ".png", ".css", ".js", "/"])}`)
  const browsing = times(500, () => pick(clients))
  const opening = Date.UTC(2015, 4, 31, 10) / 1000
  for (let i = 0; i < lines; i++) {
    if (random() < 1 / 15) browsing[between(0, browsing.length - 1)] = pick(clients)
    const client = pick(browsing)
    const time = apacheTime(opening + Math.floor(i / 20) - (random() < 0.2 ? between(1, 5) : 0))
    const query = random() < 0.01 ? String.raw`?q=\"${word(3, 10)}\"` : ""
    const response = random() < 0.1 ? "304 -" : `200 ${between(200, 200_000)}`
    const referrer = random() < 0.4 ? "-" : `https://example.com${pick(paths)}`
    yield `${client.address} - - [${time}] "GET ${pick(paths)}${query} HTTP/1.1" ${response} "${referrer}" "${client.agent}"`
  }
}
