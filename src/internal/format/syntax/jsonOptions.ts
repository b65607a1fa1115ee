export type Step = string | number

/** `"user.emails[0]"`, or its steps, for names that have dots or brackets in them. */
export type Path = string | ReadonlyArray<Step>

export interface JsonOptions<Name extends string = string> {
  /** The property that holds the keyword. Needed where there are several kinds of line. */
  readonly tag?: string | undefined
  /** Where a field, or the tag, is, if not under its own name: `{ email: "user.emails[0]" }`. */
  readonly paths?: { readonly [N in Name]?: Path } | undefined
  /** Each record is an array: the keyword, if there is a `tag`, and then the fields in their order. */
  readonly arrays?: boolean | undefined
}
