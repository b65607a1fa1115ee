/**
 * How messages pass between Node and driver.py: a partition and two lengths, as big-endian 32-bit integers, then a
 * sort key and a payload. A frame of zeros ends them, so that a writer that died is never taken for one that finished.
 */
import * as fs from "node:fs"
import * as v8 from "node:v8"
import type { NaturalKey } from "../../collections/natural.ts"
import { ByteWriter } from "../../text/ByteWriter.ts"
import { writeKey } from "../spill/keyBytes.ts"

const HEADER_BYTES = 12

export const lastFrame: Uint8Array = new Uint8Array(HEADER_BYTES)

const keys = new ByteWriter()

export const frame = (message: unknown, partition = 0, order: NaturalKey = []): Uint8Array => {
  writeKey(keys, order)
  const [header, key, payload] = [Buffer.alloc(HEADER_BYTES), keys.lend(), v8.serialize(message)]
  header.writeUInt32BE(partition, 0)
  header.writeUInt32BE(key.length, 4)
  header.writeUInt32BE(payload.length, 8)
  return Buffer.concat([header, key, payload])
}

const readExactly = (fd: number, length: number): Buffer => {
  const bytes = Buffer.allocUnsafe(length)
  for (let at = 0; at < length;) {
    const count = fs.readSync(fd, bytes, at, length - at, null)
    if (count === 0) throw new Error("the frames were cut short")
    at += count
  }
  return bytes
}

export function* messages<M>(fd: number): Generator<M> {
  for (;;) {
    const header = readExactly(fd, HEADER_BYTES)
    const [keyLength, length] = [header.readUInt32BE(4), header.readUInt32BE(8)]
    if (length === 0) return
    yield v8.deserialize(readExactly(fd, keyLength + length).subarray(keyLength))
  }
}
