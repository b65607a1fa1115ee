import * as Data from "effect/Data"

/** The job cannot be done as asked. Nothing has been touched, unless its state became unfit to save on the way. */
export class Refused extends Data.TaggedError("Refused")<{ readonly message: string }> {}
