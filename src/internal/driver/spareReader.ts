/**
 * Compiling a reader takes longer than a short input does, and its code starts out slow. So a run that has ended leaves
 * its reader for the next. It is held weakly, as its caches are large and hold words of that run's input.
 */
import type { Document } from "../format/document.ts"
import { Reader, startPlace } from "./Reader.ts"

const spares = new WeakMap<Document, WeakRef<Reader>>()

export const takeReader = (document: Document, encoding: string, maxRecordBytes: number): Reader => {
  const spare = spares.get(document)?.deref()
  spares.delete(document)
  if (spare?.encoding !== encoding || spare.maxRecordBytes !== maxRecordBytes)
    return new Reader(document, encoding, maxRecordBytes)
  spare.reset("", startPlace())
  return spare
}

export const leaveReader = (reader: Reader): void => void spares.set(reader.document, new WeakRef(reader))
