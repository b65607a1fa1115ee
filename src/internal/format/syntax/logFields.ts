/** Values of the ready-made logs that hold spaces, and yet have a form that shows where they end. */
import { BACKSLASH, byteSet, CLOSE_BRACKET, COMMA, OPEN_BRACKET, QUOTE, SPACE, textAt } from "../../text/bytes.ts"
import type { Scalar, Shape } from "../field/shape.ts"
import { text } from "../field/text.ts"

const formed = (expected: string, extent: NonNullable<Scalar["extent"]>, samples: Array<string>): Scalar<string> => {
  const { print, spec, write } = text("token", { expected })
  return {
    kind: "scalar",
    type: "token",
    spec,
    expected,
    spaces: "always",
    extent,
    reader: () => (own, start, end) => (extent(own, start, end) === end ? textAt(own.bytes, start, end) : undefined),
    print: print!,
    write,
    arbitrary: (fc) => fc.constantFrom(...samples)
  }
}

/** `192.0.2.1, 2001:db8::1`. Proxies also write ports, and `unknown`. */
export const addressList = (): Scalar<string> => {
  const inAddress = byteSet("0123456789abcdefABCDEF.:[]%unkow")
  const extent: Scalar["extent"] = ({ bytes }, start, limit) => {
    for (let at = start, end = -1; ;) {
      const from = at
      while (at < limit && inAddress[bytes[at]!] === 1) at++
      if (at === from) return end
      end = at
      if (at === limit || bytes[at++] !== COMMA) return end
      if (bytes[at] === SPACE) at++
    }
  }
  return formed("a list of addresses", extent, ["192.0.2.1", "192.0.2.1, 2001:db8::1", "unknown,10.0.0.1:80"])
}

export const askingForYear = (iso: Shape): Scalar => {
  const { why } = iso as Scalar
  const advice = 'which starts a time that has no year; give the format its first month, as in `since: "2025-12"`'
  return { ...(iso as Scalar), why: (found, ...rest) => (/^[a-z]{3}$/i.test(found) ? advice : why?.(found, ...rest)) }
}

/** RFC 5424's elements in square brackets, one straight after another. */
export const structuredData = (): Scalar<string> => {
  const extent: Scalar["extent"] = ({ bytes }, start, limit) => {
    let end = -1
    for (let at = start; at < limit && bytes[at] === OPEN_BRACKET; end = ++at) {
      for (let inQuotes = false; inQuotes || bytes[at] !== CLOSE_BRACKET;) {
        if (bytes[at] === QUOTE) inQuotes = !inQuotes
        at += inQuotes && bytes[at] === BACKSLASH ? 2 : 1
        if (at >= limit) return end
      }
    }
    return end
  }
  return formed("structured data in square brackets", extent, ["[a]", '[a b="c \\] d"][e@1 f="\\""]'])
}
