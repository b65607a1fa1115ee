/**
 * Compiling a reader takes longer than a short input does, and its code starts out slow. So a run that has ended leaves
 * its reader for the next. That is dropped once runs stop coming, as its caches are large and hold words of the input.
 */
import { setTimeout } from "node:timers"
import type { Document } from "../format/document.ts"
import { Reader, startPlace } from "./Reader.ts"

const KEPT_MS = 1000

// Not WeakRefs, which keep every target alive for as long as a program does not return to the event loop.
let spares = new WeakMap<Document, Reader>()
let timer: NodeJS.Timeout | undefined

export const takeReader = (document: Document, maxRecordBytes: number): Reader => {
  const spare = spares.get(document)
  spares.delete(document)
  if (spare?.maxRecordBytes !== maxRecordBytes) return new Reader(document, maxRecordBytes)
  spare.reset("", startPlace())
  return spare
}

export const leaveReader = (reader: Reader): void => {
  spares.set(reader.document, reader)
  timer = timer?.refresh() ?? setTimeout(() => (spares = new WeakMap()), KEPT_MS).unref()
}
