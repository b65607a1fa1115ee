// Inputs such as users bring: an export in several syntaxes, a service's logs, payments, and many keys.
import { between, distinct, foreignWord, pick, random, times, word } from "./random.mjs"

const pad = (n, width) => String(n).padStart(width, "0")

/** Makes a function of a second cheap to call again for the same one. */
const bySecond = (print) => {
  let [second, text] = [NaN, ""]
  return (millis) => {
    if (Math.floor(millis / 1000) !== second)
      text = print(new Date((second = Math.floor(millis / 1000)) * 1000).toISOString())
    return text
  }
}

const wholeSeconds = bySecond((text) => text.slice(0, 19))
const iso = (millis) => `${wholeSeconds(millis)}.${pad(millis % 1000, 3)}Z`

// All times fall in the summer, when Berlin is two hours ahead.
const OPENING = Date.UTC(2026, 3, 1)
const german = bySecond((text) => `${text.slice(8, 10)}.${text.slice(5, 7)}.${text.slice(0, 4)} ${text.slice(11, 19)}`)
const inBerlin = (millis) => german(millis + 2 * 3_600_000)

const TRACE =
  "\n\tat shop.Till.charge(Till.java:88)\n\tat shop.Till.close(Till.java:41)\n\tat shop.Main.run(Main.java:7)"

const csvOf = (time) => ({
  first: "id,at,shop,product,quantity,amount,note",
  line: ({ amount, at, id, note, product, quantity, shop }) =>
    `${id},${time(at)},${shop},${product},${quantity},${amount},${note && `"${note}"`}`
})

const json = ({ amount, at, id, note, product, quantity, shop }) =>
  `{"id":${id},"at":"${iso(at)}","shop":"${shop}","product":"${product}","quantity":${quantity},"amount":${amount},"note":"${note}"}`

export const SYNTAXES = {
  csv: csvOf((at) => `${wholeSeconds(at)}Z`),
  zoned: csvOf(inBerlin),
  jsonl: { line: json },
  "json-array": { first: "[", line: (sale) => (sale.id === 0 ? " " : ",") + json(sale), last: "]" },
  logfmt: {
    line: ({ amount, at, id, note, product, quantity, shop }) =>
      `id=${id} at=${iso(at)} shop=${shop} product="${product}" quantity=${quantity} amount=${amount} note="${note}"`
  },
  "fixed-width": {
    line: ({ amount, at, id, product, shop }) =>
      pad(id, 9) + iso(at) + shop.padEnd(12) + product.padEnd(20) + amount.padStart(8)
  },
  multiline: {
    line: ({ amount, at, note, product, shop }) =>
      `${iso(at)} ${note ? "WARN" : "INFO"} ${shop} ${amount} sold ${product}${note && TRACE}`
  }
}

/** Ten sales a second in 1,000 shops, a tenth of them with names that are not ASCII. One in ten has a note with a comma. */
export function* sales(lines, { first, last, line }) {
  const shops = times(
    1000,
    distinct(() => (random() < 0.1 ? foreignWord : word)(4, 11))
  )
  const products = times(5000, () => `${word(3, 9)} ${word(3, 9)}`)
  if (first) yield first
  for (let id = 0; id < lines; id++) {
    const [shop, product, note] = [pick(shops), pick(products), random() < 0.1 ? `gift, ${pick(products)}` : ""]
    const amount = `${between(0, 499)}.${pad(between(0, 99), 2)}`
    yield line({ id, at: OPENING + id * 100, shop, product, quantity: between(1, 9), amount, note })
  }
  if (last) yield last
}

/** 500 requests a second to 200 paths, some far busier than others. One line in five is up to five seconds late. */
export function* latency(lines, { sorted = false } = {}) {
  const paths = times(200, () => `/${word(3, 8)}/${word(3, 10)}`)
  for (let i = 0; i < lines; i++) {
    const at = OPENING + 2 * i - (!sorted && random() < 0.2 ? between(1, 5000) : 0)
    const status = random() < 0.02 ? 503 : random() < 0.1 ? 404 : 200
    const path = paths[Math.floor(random() ** 3 * paths.length)]
    const ms = Math.floor(5 / (0.002 + random()))
    const user = random() < 0.8 ? ` user=u${between(1, 50_000)}` : ""
    yield `ts=${iso(at)} level=info path=${path} status=${status} ms=${ms}${user} msg="request served"`
  }
}

/** Deals lines at random to `count` files. */
export function* dealt(lines, count) {
  const names = times(count, (_, n) => `host-${n}.log`)
  // A dealer of its own leaves the lines what they are in one file.
  let dealer = 1
  for (const line of lines) yield [names[(dealer = (dealer * 48_271) % 2_147_483_647) % count], line]
}

/**
 * A payment a second, settled up to two hours later. One in 50 lacks either record, and as many differ, so the number
 * that are open is steady after two days. Lines are up to a minute late.
 */
export function* reconcile(lines) {
  const LONGEST = 7200
  const due = times(LONGEST, () => [])
  const cents = (amount) => pad(amount % 100, 2)
  const grouped = (whole) => (whole < 1000 ? whole : `${Math.floor(whole / 1000)}.${pad(whole % 1000, 3)}`)
  yield ["ledger.csv", "Payment ID;Booked;Amount"]
  for (let second = 0; second < lines / 2; second++) {
    const now = OPENING + second * 1000
    const [id, amount, fate] = [`P${pad(second, 9)}`, between(100, 300_000), random()]
    const booked = now - (random() < 0.2 ? between(1, 60) * 1000 : 0)
    if (fate > 0.01)
      yield ["ledger.csv", `${id};${inBerlin(booked)};${grouped(Math.floor(amount / 100))},${cents(amount)}`]
    if (fate < 0.99)
      due[(second + between(1, LONGEST - 1)) % LONGEST].push([id, random() < 0.02 ? amount - 50 : amount])
    for (const [own, paid] of due[second % LONGEST].splice(0)) {
      const at = wholeSeconds(now - (random() < 0.2 ? between(1, 60) * 1000 : 0))
      yield [
        "processor.jsonl",
        `{"type":"settled","id":"${own}","at":"${at}Z","amount":"${Math.floor(paid / 100)}.${cents(paid)}"}`
      ]
    }
    if (second % 50 === 0) yield ["processor.jsonl", '{"type":"heartbeat"}']
  }
}

export const KEYS = {
  bigint: () => `${between(1e9, 9e9)}${between(1e9, 9e9)}`,
  tuple: () => `${word(2, 2)} ${between(1, 1e6)}`,
  "long-string": () => `https://example.com/catalogue/spring/garden-and-outdoor/furniture/${word(24, 24)}`
}

/** Lines of one key each, drawn evenly from 100,000. */
export function* keys(lines, make) {
  const all = times(Math.min(100_000, lines), make)
  for (let i = 0; i < lines; i++) yield pick(all)
}

/** An ID of 12 characters for each number. Neighbours do not sort together. */
const idOf = (n) => `user-${pad((Math.imul(n, 0x9e3779b1) >>> 0).toString(36), 7)}`

export const IDS = {
  /** Exactly `lines` different IDs, and after every fifth an earlier one again. */
  *usual(lines) {
    for (let n = 0; n < lines; n++) {
      yield idOf(n)
      if (n % 5 === 4) yield idOf(between(0, n))
    }
  },
  /** A fifth as many IDs as lines. */
  *uniform(lines) {
    for (let i = 0; i < lines; i++) yield idOf(between(0, lines / 5))
  },
  /** A tenth as many IDs as lines, of which a tenth get nine lines in ten. The others come in turn, so all appear. */
  *skewed(lines) {
    const [busy, quiet] = [Math.ceil(lines / 100), Math.ceil(lines * 0.09)]
    for (let i = 0; i < lines; i++) yield idOf(i % 10 === 0 ? busy + ((i / 10) % quiet) : between(0, busy - 1))
  }
}
