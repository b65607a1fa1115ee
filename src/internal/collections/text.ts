/**
 * Packs the characters from `start` into a 32-bit integer that never sorts against the string: among strings that
 * agree before `start`, a smaller code means a smaller string. Equal codes say nothing.
 *
 * A UTF-16 unit takes 8 bits (`0` + 7), 13 bits (`10` + 11) or 18 bits (`11` + 16); the last one may be cut short.
 */
export function encode(text: string, start: number): number {
  // Four ASCII characters are the usual case, and need no loop.
  if (start + 4 <= text.length) {
    const a = text.charCodeAt(start)
    const b = text.charCodeAt(start + 1)
    const c = text.charCodeAt(start + 2)
    const d = text.charCodeAt(start + 3)
    if ((a | b | c | d) < 0x80) return (1 << 31) | (a << 24) | (b << 16) | (c << 8) | d
  }
  let code = 0
  let free = 32
  for (let i = start; i < text.length && free > 0; i++) {
    let unit = text.charCodeAt(i)
    if (unit < 0x80) free -= 8
    else if (unit < 0x800) {
      unit |= 0x1000
      free -= 13
    } else {
      unit |= 0x30000
      free -= 18
    }
    code |= free >= 0 ? unit << free : unit >> -free
  }
  // Flipping the top bit turns unsigned order into signed order, and V8 stores a signed integer unboxed.
  return code ^ (1 << 31)
}

/** The first index from `start` at which two strings differ or one of them ends, or `limit` if that comes first. */
export function divergence(a: string, b: string, start: number, limit: number): number {
  const end = Math.min(a.length, b.length, limit)
  let i = start
  while (i < end && a.charCodeAt(i) === b.charCodeAt(i)) i++
  return i
}

/** Compares strings that agree before `start`. Unlike `<`, it skips that part, and is as fast in any script. */
export function compareFrom(a: string, b: string, start: number): number {
  const i = divergence(a, b, start, a.length)
  return i < a.length && i < b.length ? a.charCodeAt(i) - b.charCodeAt(i) : a.length - b.length
}
