import type { Write } from "../../text/ByteWriter.ts"
import type { PrintLine, Syntax } from "./Syntax.ts"

const printers = new WeakMap<Syntax, Write>()

/** Compiled once, so that a program of many short runs prints with code that V8 has optimised. */
export const printerOf = (syntax: Syntax): Write =>
  printers.get(syntax) ?? printers.set(syntax, syntax.printer()).get(syntax)!

const usualPrinters = new WeakMap<Syntax, PrintLine | undefined>()

/** Likewise. Every line must be tried on a pattern of lines to ignore, so under one none is usual. */
export const usualPrinterOf = (syntax: Syntax): PrintLine | undefined => {
  if (syntax.ignores?.some(({ matching }) => matching)) return undefined
  return usualPrinters.get(syntax) ?? usualPrinters.set(syntax, syntax.onePass?.printer?.()).get(syntax)
}
