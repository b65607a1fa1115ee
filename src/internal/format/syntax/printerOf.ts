import type { Write } from "../../text/ByteWriter.ts"
import type { Syntax } from "./Syntax.ts"

const printers = new WeakMap<Syntax, Write>()

/** Compiled once, so that a program of many short runs prints with code that V8 has optimised. */
export const printerOf = (syntax: Syntax): Write =>
  printers.get(syntax) ?? printers.set(syntax, syntax.printer()).get(syntax)!
