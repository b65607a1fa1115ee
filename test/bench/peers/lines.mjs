// The reading and batched printing of readline.mjs, for the other scripts.
import { createReadStream } from "node:fs"
import { createInterface } from "node:readline"

let pending = ""

export const flush = () => {
  process.stdout.write(pending)
  pending = ""
}

export const print = (line) => {
  pending += line + "\n"
  if (pending.length > 65536) flush()
}

export const eachLine = (path, handle, finish = () => {}) =>
  createInterface({ input: createReadStream(path), crlfDelay: Infinity })
    .on("line", handle)
    .on("close", () => {
      finish()
      flush()
    })
