// Each bundled pipeline, from text to text under the skip policy, beside a model that follows its rules with arrays.
import { it } from "@effect/vitest"
import { Effect, Sink, Stream } from "effect"
import * as fc from "effect/FastCheck"
import { Pipeline, Source } from "linemill"
import { expect } from "vitest"
import { bundledNames, loadBundled } from "../src/cli/bundled.ts"

const bundled = await Promise.all(bundledNames.map(loadBundled))

/** A model says each line of the input as it goes, and then what that line prints or why it is rejected. */
class Script {
  readonly input: Array<string> = []
  readonly output: Array<string> = []
  readonly rejections: Array<string> = []

  line(...cells: Array<unknown>) {
    this.input.push(cells.join(" "))
  }

  print(value: string | number) {
    this.output.push(String(value))
  }

  reject(tag: string) {
    this.rejections.push(`${this.input.length} ${tag}`)
  }
}

const follows = <A>(name: string, cases: fc.Arbitrary<A>, model: (script: Script, given: A) => void) =>
  it.effect.prop(
    name,
    [cases],
    ([given]) =>
      Effect.gen(function* () {
        const script = new Script()
        model(script, given!)
        const rejections: Array<string> = []
        const diagnostics = Sink.forEach((found: any) =>
          Effect.sync(() => rejections.push(`${found.line} ${found.reason?._tag ?? found.message}`))
        )
        const pipeline = bundled.find((own) => own.name === name)!
        const chunks = yield* Source.text(script.input.join("\n")).pipe(
          Pipeline.render(pipeline, { skip: { diagnostics } }),
          Stream.runCollect
        )
        expect(String(Buffer.concat([...chunks]))).toBe(script.output.map((line) => `${line}\n`).join(""))
        expect(rejections).toEqual(script.rejections)
      }),
    { fastCheck: { seed: 1, numRuns: 150 } }
  )

const int = (min: number, max: number) => fc.integer({ min, max })
const many = <A>(item: fc.Arbitrary<A>) => fc.array(item, { maxLength: 120, size: "max" })
const word = fc.constantFrom("ika", "IKA", "toro", "Éa", "e\u0301A", "鮪", "__proto__", "7")
const fold = (text: string) => text.toLowerCase().normalize("NFC")
const compare = (a: string, b: string) => (a < b ? -1 : a > b ? 1 : 0)

const employee = fc.constantFrom("PAT000001", "pat000001", "PAT000002", "Pat999999")
const ticket = int(-40, 40)

follows(
  "lucky-draw",
  fc.tuple(many(fc.tuple(employee, ticket)), many(fc.tuple(int(1, 3), ticket, fc.oneof(employee, word)))),
  (script, [issues, actions]) => {
    const tickets: Array<{ holder: string; number: number; won: boolean }> = []
    script.line(issues.length)
    for (const [holder, number] of issues) {
      script.line(holder, number)
      if (tickets.some((own) => own.number === number)) script.reject("DuplicateTicket")
      else tickets.push({ holder: holder.toUpperCase(), number, won: false })
    }
    script.line(actions.length)
    for (const [kind, x, y] of actions) {
      script.line(kind, kind === 2 ? y : x)
      if (kind === 2) {
        const held = tickets.filter(({ holder }) => holder === y.toUpperCase())
        script.print(held.length === 0 ? "ERROR" : held.flatMap(({ number, won }) => (won ? [number] : [])).join(" "))
        continue
      }
      const winner = tickets
        .toSorted((a, b) => a.number - b.number)
        .find(({ number }) => (kind === 1 ? number >= x : number === x))
      if (winner) winner.won = true
      script.print(winner?.holder ?? "ERROR")
    }
  }
)

follows("bureaucracy", many(fc.tuple(fc.constantFrom("A", "N", "T"), word, int(1, 6))), (script, events) => {
  const pairs: Array<{ name: string; ticket: number }> = []
  script.line(events.length)
  for (const [kind, name, ticket] of events) {
    script.line(kind, kind === "N" ? "" : name, kind === "T" ? "" : ticket)
    const byName = pairs.find((pair) => pair.name === fold(name))
    const byTicket = pairs.find((pair) => pair.ticket === ticket)
    if (kind === "A") {
      if (byTicket && byTicket !== byName) script.reject("TicketTaken")
      else if (byName && byName !== byTicket) script.reject("AlreadyHasTicket")
      else if (!byName) pairs.push({ name: fold(name), ticket })
    } else {
      const answer = kind === "N" ? byTicket?.name : byName?.ticket
      if (answer !== undefined) script.print(answer)
      else script.reject(kind === "N" ? "UnknownTicket" : "UnknownDuck")
    }
  }
})

const wishList = fc.array(word, { maxLength: 4 })
const sushiEvent = fc.tuple(fc.constantFrom(0, 1, 1, 2), fc.constantFrom(1, 2, 9, 10, 20), wishList, word)

follows("sushi", many(sushiEvent), (script, events) => {
  const seats = Array.from({ length: 21 }, (): Array<string> => [])
  script.line(events.length)
  for (const [kind, seat, wishes, topping] of events) {
    script.line(kind, ...[[seat, wishes.length, ...wishes], [topping], [seat]][kind]!)
    if (kind === 1) {
      const taker = seats.findIndex((own) => own.includes(fold(topping)))
      seats[taker]?.splice(seats[taker].indexOf(fold(topping)), 1)
      script.print(taker)
    } else if (kind === 2) seats[seat] = []
    else if (seats[seat]!.length > 0) script.reject("SeatTaken")
    else seats[seat] = wishes.map(fold)
  }
})

const member = fc.oneof(int(-5, 60), fc.constantFrom(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER))

follows("ordered-set", fc.tuple(many(member), many(fc.tuple(int(0, 5), member))), (script, [first, queries]) => {
  const members = new Set(first)
  script.line(first.length, queries.length)
  script.line(...first)
  for (const [kind, x] of queries) {
    script.line(kind, x)
    const sorted = [...members].toSorted((a, b) => a - b)
    const upTo = sorted.filter((own) => own <= x)
    if (kind === 0) members.add(x)
    else if (kind === 1) members.delete(x)
    else script.print([sorted[x - 1], upTo.length, upTo.at(-1), sorted.find((own) => own >= x)][kind - 2] ?? -1)
  }
})

follows("station-stats", many(fc.tuple(word, fc.oneof(int(-3, 3), int(-999, 999)))), (script, readings) => {
  const degrees = (tenths: number) => (tenths / 10).toFixed(1)
  for (const [station, tenths] of readings) script.line(`${station};${tenths / 10}`)
  for (const station of new Set(readings.map(([own]) => own).toSorted(compare))) {
    const all = readings.flatMap(([own, tenths]) => (own === station ? [tenths] : []))
    const mean = Math.round(all.reduce((sum, own) => sum + own) / all.length)
    script.print(`${station}=${[Math.min(...all), mean, Math.max(...all)].map(degrees).join("/")}`)
  }
})

const order = fc.record({
  type: fc.constantFrom("limit", "limit", "cancel"),
  symbol: fc.constantFrom("acme", "ACME", "Zinc"),
  id: int(0, 25).map((n) => `o${n}`),
  side: fc.constantFrom("buy", "sell"),
  price: int(997, 1003).map((cents) => cents / 100),
  quantity: int(1, 9)
})
type Order = typeof order extends fc.Arbitrary<infer A> ? A : never

const exchange = (script: Script, orders: Array<Order>, write: (order: Order) => string) => {
  let resting: Array<Order> = []
  script.print("symbol,buy_id,sell_id,price,quantity")
  for (const given of orders) {
    script.line(write(given))
    const own = { ...given, symbol: given.symbol.toUpperCase() }
    const book = resting.filter(({ symbol }) => symbol === own.symbol)
    const same = book.find(({ id }) => id === own.id)
    if (own.type === "cancel") {
      if (same) same.quantity = 0
      else script.reject("UnknownOrder")
    } else if (same) script.reject("DuplicateOrder")
    else {
      const sign = own.side === "buy" ? 1 : -1
      const crossing = book.filter(({ price, side }) => side !== own.side && sign * price <= sign * own.price)
      for (const other of crossing.toSorted((a, b) => sign * (a.price - b.price))) {
        const traded = Math.min(own.quantity, other.quantity)
        const ids = sign > 0 ? [own.id, other.id] : [other.id, own.id]
        if (traded > 0) script.print([own.symbol, ...ids, other.price.toFixed(2), traded].join())
        own.quantity -= traded
        other.quantity -= traded
      }
      resting.push(own)
    }
    resting = resting.filter(({ quantity }) => quantity > 0)
  }
}

follows("order-book", many(order), (script, orders) => {
  script.line("type,symbol,id,side,price,quantity")
  exchange(script, orders, (own) => [own.type, own.symbol, own.id, own.side, own.price, own.quantity].join())
})

follows("order-book-jsonl", many(order), (script, orders) => exchange(script, orders, JSON.stringify))

const MINUTE = 60_000
const pause = fc.constantFrom(0, 0, 1, 10, 15, 30, 31, -1, -10, -45).map((minutes) => minutes * MINUTE)

follows("visits", many(fc.tuple(word, pause, int(0, 3))), (script, requests) => {
  const open = new Map<string, { client: string; start: number; end: number; requests: number; bytes: number }>()
  const closeBefore = (cutoff: number) => {
    for (const visit of [...open.values()].toSorted((a, b) => a.end - b.end || compare(a.client, b.client))) {
      if (visit.end >= cutoff) break
      open.delete(visit.client)
      script.print(JSON.stringify({ ...visit, start: new Date(visit.start), end: new Date(visit.end) }))
    }
  }
  let [time, clock] = [Date.UTC(2015, 11, 31, 22), -Infinity]
  for (const [client, step, size] of requests) {
    const [, day, month, year, hours] = new Date((time += step)).toUTCString().split(" ")
    script.line(client, `- - [${day}/${month}/${year}:${hours} +0000] "GET /" 200`, size || "-", '"-" "curl"')
    clock = Math.max(clock, time)
    closeBefore(clock - 30 * MINUTE)
    const { bytes = 0, end = time, requests: count = 0, start = time } = open.get(client) ?? {}
    open.set(client, {
      client,
      start: Math.min(start, time),
      end: Math.max(end, time),
      requests: count + 1,
      bytes: bytes + size
    })
  }
  closeBefore(Infinity)
})
