// Inputs for the contest pipelines. The defaults are the usual shape, and the options bend it.
import { between, distinct, pick, random, times, word } from "./random.mjs"

/** Mostly plates; the rest seats or clears a random seat. State stays bounded. */
export function* sushi(lines, { plates = 0.7, toppings = 60, spell = word } = {}) {
  const menu = times(toppings, () => spell(3, 17))
  const taken = new Array(21).fill(false)
  yield lines
  for (let i = 0; i < lines; i++) {
    const seat = between(1, 20)
    if (random() < plates) yield `1 ${pick(menu)}`
    else if ((taken[seat] = !taken[seat])) {
      const wishes = times(between(1, 10), () => pick(menu))
      yield `0 ${seat} ${wishes.length} ${wishes.join(" ")}`
    } else yield `2 ${seat}`
  }
}

/** Every record is malformed, in one of the common ways. */
export function* badSushi(lines) {
  const menu = times(60, () => word(3, 17))
  const mistakes = [
    () => `0 ${between(21, 99)} 1 ${pick(menu)}`,
    () => `0 ${between(1, 20)} 3 ${pick(menu)} ${pick(menu)}`,
    () => `${between(3, 9)} ${pick(menu)}`,
    () => `1 ${pick(menu)} ${pick(menu)}`,
    () => `2 ${pick(menu)}`,
    () => "1"
  ]
  yield lines
  for (let i = 0; i < lines; i++) yield pick(mistakes)()
}

/** Arrivals are spread evenly: a third of the lines, up to 200,000 ducks. */
export function* bureaucracy(lines, { arrivals = Math.min(1 / 3, 200_000 / lines), spell = word, sorted } = {}) {
  const lastTicket = Math.max(1e6, Math.ceil(4 * arrivals * lines))
  const name = distinct(() => spell(3, 16))
  const ticket = distinct(() => between(1, lastTicket))
  const ducks = []
  const nthName = (n) =>
    n
      .toString(26)
      .padStart(6, "0")
      .replace(/./g, (digit) => (parseInt(digit, 26) + 10).toString(36))
  yield lines
  for (let i = 0; i < lines; i++) {
    if (i === 0 || random() < arrivals) {
      const duck = sorted ? [nthName(ducks.length), ducks.length + 1] : [name(), ticket()]
      ducks.push(duck)
      yield `A ${duck[0]} ${duck[1]}`
    } else yield random() < 0.5 ? `N ${pick(ducks)[1]}` : `T ${pick(ducks)[0]}`
  }
}

/** Half of the lines are tickets, up to 100,000; the rest are draws and about 100 questions. */
export function* luckyDraw(lines, { issued = Math.min(Math.ceil(lines / 2), 100_000), holders, sorted } = {}) {
  const actions = lines - issued
  const id = () => `PAT${String(between(0, 999_999)).padStart(6, "0")}`
  const number = () => between(-1e9, 1e9)
  const staff = times(holders ?? Math.ceil(issued / 5), id)
  const tickets = times(issued, distinct(number))
  if (sorted) tickets.sort((a, b) => a - b)
  yield issued
  for (const ticket of tickets) yield `${pick(staff)} ${ticket}`
  yield actions
  for (let i = 0; i < actions; i++) {
    if (random() < Math.min(0.2, 100 / actions)) yield `2 ${random() < 0.9 ? pick(staff) : id()}`
    else if (random() < 0.5) yield `1 ${number()}`
    else yield `3 ${random() < 0.8 ? pick(tickets) : number()}`
  }
}

/** As many first members as queries. The six queries are equally likely, and half name a past or present member. */
export function* orderedSet(queries) {
  const number = () => between(0, 1e9)
  const known = times(queries, distinct(number)).sort((a, b) => a - b)
  yield `${known.length} ${queries}`
  yield known.join(" ")
  for (let i = 0; i < queries; i++) {
    const type = between(0, 5)
    const x = type === 2 ? between(1, known.length) : random() < 0.5 ? pick(known) : number()
    if (type === 0) known.push(x)
    yield `${type} ${x}`
  }
}
