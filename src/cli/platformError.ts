/**
 * Stands in for @effect/platform/Error in the command's bundle. The real classes are Schemas, and building those would
 * be a tenth of the start-up. Whatever may meet the real ones runs in the unbundled build.
 */
import * as Data from "effect/Data"

const TypeId = Symbol.for("@effect/platform/Error")

interface Fields {
  readonly module: string
  readonly method: string
  readonly description?: string
}

const described = (head: string, description: string | undefined): string =>
  description ? `${head}: ${description}` : head

export const isPlatformError = (value: unknown): boolean =>
  typeof value === "object" && value !== null && TypeId in value

export class BadArgument extends Data.TaggedError("BadArgument")<Fields> {
  readonly [TypeId] = TypeId

  override get message(): string {
    return described(`${this.module}.${this.method}`, this.description)
  }
}

export class SystemError extends Data.TaggedError("SystemError")<
  Fields & { readonly reason: string; readonly pathOrDescriptor?: string | number }
> {
  readonly [TypeId] = TypeId

  override get message(): string {
    const path = this.pathOrDescriptor === undefined ? "" : ` (${this.pathOrDescriptor})`
    return described(`${this.reason}: ${this.module}.${this.method}${path}`, this.description)
  }
}
