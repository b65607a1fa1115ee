/**
 * What linemill says about a bad line. Diagnostics are plain data; one that fails a stream or a promise is also an
 * `Error`, with the same fields, so `catchTag("InvalidField", …)` works.
 */
export type {
  Diagnostic,
  DuplicateColumn,
  ExtraField,
  InvalidField,
  InvalidSyntax,
  InvalidText,
  LateRecord,
  LineContinued,
  LineTooLong,
  Malformed,
  MissingColumn,
  MissingField,
  RecordAboveHeader,
  Rejected,
  Report,
  TooFewRecords,
  TooManyRecords,
  UnclosedQuote,
  UnknownAction
} from "./internal/diagnostic/types.ts"
export { isDiagnostic, PipelineThrew, StateTooLarge } from "./internal/diagnostic/errors.ts"
export { render, toJson } from "./internal/diagnostic/render.ts"
