/** The reader's place in the format, to and from a checkpoint. */
import { countsGiven, type Document } from "../format/document.ts"
import type { Place } from "../syntax/Syntax.ts"
import type { Header } from "./header.ts"

type Stored = Header["input"]["place"]

export const storePlace = ({ counts, header, line, records, section }: Place): Stored => ({
  line,
  section,
  records,
  counts: Object.entries(counts),
  // A header found by looking ahead lies in bytes that may yet be edited, so it is left to be found again.
  header: header !== undefined && header.line < line ? (header as Stored["header"]) : null
})

/** Undefined if no reading of this document could stand there. */
export const restorePlace = (stored: Stored, document: Document): Place | undefined => {
  const counts = Object.fromEntries(stored.counts)
  const isCounted = (section: number): boolean =>
    countsGiven(document, section).every((name) => Object.hasOwn(counts, name))
  const fits =
    stored.section < document.length && document.every((_, section) => section >= stored.section || isCounted(section))
  return fits ? { ...stored, counts, header: stored.header ?? undefined } : undefined
}
