// Bytes in any encoding, and the lines that they should be cut into.
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js"
import { Field, Format } from "linemill"
import type { Dice } from "./Dice.ts"
import { trim } from "./kinds.ts"
import { unmarked } from "./Target.ts"

const toUtf16 = (text: string) => Buffer.from(text, "utf16le")

/** For encodings that Node only reads: ASCII as it is, and any other character as one of `others`. */
const approximately = (others: ReadonlyArray<ReadonlyArray<number>>) => (text: string) =>
  Buffer.from(
    Array.from(text, (character) => character.codePointAt(0)!).flatMap((code) =>
      code < 0x80 ? [code] : others[code % others.length]!
    )
  )

export const encoders: Record<string, (text: string) => Buffer> = {
  "utf-8": (text) => Buffer.from(text),
  "utf-16le": toUtf16,
  "utf-16be": (text) => toUtf16(text).swap16(),
  "windows-1252": approximately([[0x80], [0xe9], [0xa0]]),
  // The second byte of the first is a backslash, and the second is the ideographic space.
  shift_jis: approximately([[0x95, 0x5c], [0x81, 0x40], [0xb1], [0x93, 0xfa]])
}

const strayBytes = [0, 10, 13, 0x22, 0x80, 0x81, 0xa0, 0xbb, 0xbf, 0xc2, 0xd8, 0xdc, 0xe3, 0xef, 0xf0, 0xfd, 0xff]

export const encoded = (dice: Dice, text: string, encoding: string) => {
  const bytes = encoders[encoding]!(dice.oneIn(4) && encoding.startsWith("utf") ? `\ufeff${text}` : text)
  return dice.oneIn(2) ? Buffer.from(dice.damaged(bytes, strayBytes)) : bytes
}

export const wholeLines = Format.line("Line", { text: Field.rest() })

export const anyText = (dice: Dice) =>
  dice
    .upTo(40, () => dice.pick(["a", "bcd", " ", "\n", "\r", "\r\n", "é", "日", "😀", "\u0a0d", "\ufffd", "\ufeff"]))
    .join("")

export const frame = (bytes: Buffer, label: string, limit: number) => {
  const encoding = getBOMEncoding(bytes.subarray(0, limit + (label.startsWith("utf-16") ? 2 : 1))) ?? label
  const [lf, cr] = ["\n", "\r"].map(encoders[encoding]!) as [Buffer, Buffer]
  const isAt = (unit: Buffer, at: number) => unit.equals(bytes.subarray(at, at + unit.length))
  const actions = []
  const faults = []
  const rejects = []
  for (let [start, line] = [0, 1]; start < bytes.length; line++) {
    let end = start
    while (end < bytes.length && !isAt(lf, end) && !isAt(cr, end)) end += lf.length
    const content = bytes.subarray(start, end)
    const isTooLong = content.length - (content.length % lf.length) > limit
    const text = isTooLong ? undefined : decoded(content, encoding)
    if (text === undefined) {
      faults.push({ line, _tag: isTooLong ? "LineTooLong" : "InvalidText" })
      const marks = !isTooLong && encoding === "utf-8" ? /^\ufeff*/.exec(content.toString())![0].length : 0
      rejects.push(content.subarray(marks * 3), isAt(cr, end) ? cr : Buffer.alloc(0), lf)
    } else if (trim(text) !== "") actions.push({ _tag: "Line", text: trim(text) })
    start = end + lf.length * (isAt(cr, end) && isAt(lf, end + lf.length) ? 2 : 1)
  }
  return { actions, faults, rejects: Buffer.concat(rejects) }
}

const decoded = (line: Buffer, encoding: string) => {
  const decoder = new TextDecoder(encoding, { fatal: true, ignoreBOM: true })
  try {
    return unmarked(decoder.decode(line))
  } catch {
    return undefined
  }
}
