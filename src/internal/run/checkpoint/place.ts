/** The reader's place in the format, to and from a checkpoint. */
import { countsGiven, type Document } from "../../format/document.ts"
import type { CsvHeader, Place } from "../../format/syntax/Syntax.ts"
import type { SavedFile } from "./header.ts"

type Stored = SavedFile["place"]

/** A header that lies ahead is found again, as its bytes may yet be edited. The `sep=` line before it is not. */
const isKept = (header: CsvHeader, line: number): boolean => header.line < line || header.named === true

export const storePlace = ({ array, counts, footer, header, line, records, section, settled }: Place): Stored => ({
  line,
  section,
  records,
  settled,
  counts: Object.entries(counts),
  header: header !== undefined && isKept(header, line) ? header : null,
  footer,
  array
})

/** Undefined if no reading of this document could stand there. */
export const restorePlace = (stored: Stored, document: Document): Place | undefined => {
  const counts = Object.fromEntries(stored.counts)
  const isCounted = (index: number): boolean =>
    countsGiven(document, index).every((name) => Object.hasOwn(counts, name))
  const { array, footer, header, section } = stored
  const sectionFits = section < document.length && document.every((_, index) => index >= section || isCounted(index))
  const headerFits =
    header === null || (isKept(header, stored.line) && header.columns.every((index) => index < header.width))
  return sectionFits && headerFits
    ? { ...stored, array, counts, footer, header: header ?? undefined, settled: stored.settled ?? {} }
    : undefined
}
