// One mutable engine behind two readers. It validates nothing. Usage: order-book.mjs <split|json> <file>
import { makeExchange } from "./exchange.mjs"
import { eachLine, print } from "./lines.mjs"

const exchange = makeExchange((symbol, buyId, sellId, cents, quantity) =>
  print(`${symbol},${buyId},${sellId},${(cents / 100).toFixed(2)},${quantity}`))

const handle = (type, symbol, id, side, price, quantity) => {
  if (type === "limit") exchange.limit(symbol, id, side === "buy", Math.round(price * 100), +quantity)
  else if (type === "cancel") exchange.cancel(symbol, id)
}
const handleRow = (f) => handle(f[0], f[1], f[2], f[3], f[4], f[5])

const readers = {
  split: (path) => eachLine(path, (line) => handleRow(line.split(","))),

  json: (path) =>
    eachLine(path, (line) => {
      const { type, symbol, id, side, price, quantity } = JSON.parse(line)
      handle(type, symbol, id, side, price, quantity)
    })
}

print("symbol,buy_id,sell_id,price,quantity")
readers[process.argv[2]](process.argv[3])
