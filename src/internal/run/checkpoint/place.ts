/** The reader's place in the format, to and from a checkpoint. */
import { countsGiven, type Document } from "../../format/document.ts"
import type { Place } from "../../format/syntax/Syntax.ts"
import type { Header } from "./header.ts"

type Stored = Header["input"]["place"]

export const storePlace = ({ counts, header, line, records, section, settled }: Place): Stored => ({
  line,
  section,
  records,
  settled,
  counts: Object.entries(counts),
  // A header found by looking ahead lies in bytes that may yet be edited, so it is left to be found again.
  header: header !== undefined && header.line < line ? (header as Stored["header"]) : null
})

/** Undefined if no reading of this document could stand there. */
export const restorePlace = (stored: Stored, document: Document): Place | undefined => {
  const counts = Object.fromEntries(stored.counts)
  const isCounted = (index: number): boolean =>
    countsGiven(document, index).every((name) => Object.hasOwn(counts, name))
  const { header, line, section } = stored
  const sectionFits = section < document.length && document.every((_, index) => index >= section || isCounted(index))
  const headerFits = header === null || (header.line < line && header.columns.every((index) => index < header.width))
  return sectionFits && headerFits
    ? { ...stored, counts, header: header ?? undefined, settled: stored.settled ?? {} }
    : undefined
}
