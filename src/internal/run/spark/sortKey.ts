import type { NaturalKey } from "../../collections/natural.ts"

const MORE = Buffer.of(1)
const STOP = Buffer.of(0)

const inverted = (bytes: Uint8Array): Uint8Array => bytes.map((byte) => ~byte)

const ofNumber = (key: number): Uint8Array => {
  const bytes = Buffer.alloc(8)
  bytes.writeDoubleBE(key === 0 ? 0 : key)
  if (key < 0) return inverted(bytes)
  bytes[0]! |= 0x80
  return bytes
}

const ofBigint = (key: bigint): Uint8Array => {
  const digits = Buffer.from(String(key < 0n ? -key : key))
  return Buffer.concat(key < 0n ? [ofNumber(-digits.length), inverted(digits)] : [ofNumber(digits.length), digits])
}

/** By UTF-16 units, as `<` compares. */
const ofString = (key: string): Uint8Array => {
  const bytes = Buffer.alloc(key.length * 3 + 1)
  for (let i = 0; i < key.length; i++) bytes.writeUIntBE(0x10000 | key.charCodeAt(i), i * 3, 3)
  return bytes
}

const ofPresent = (key: NonNullable<NaturalKey>): Uint8Array => {
  if (typeof key === "boolean") return Buffer.of(Number(key))
  if (typeof key === "number") return ofNumber(key)
  if (typeof key === "bigint") return ofBigint(key)
  if (typeof key === "string") return ofString(key)
  return Buffer.concat([...key.flatMap((item) => [MORE, sortKey(item)]), STOP])
}

/** Bytes that sort as the key does among keys of its kind, so that Spark can order what it cannot read. */
export const sortKey = (key: NaturalKey): Uint8Array =>
  key === undefined ? Buffer.of(0) : key === null ? Buffer.of(1) : Buffer.concat([Buffer.of(2), ofPresent(key)])
