import { isPlatformError, type PlatformError, SystemError, type SystemErrorReason } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import { messageOf } from "../diagnostic/errors.ts"
import type { Refused } from "../diagnostic/Refused.ts"

export type Io = Effect.Effect<void, PlatformError>

const REASONS: Readonly<Record<string, SystemErrorReason>> = {
  ENOENT: "NotFound",
  EACCES: "PermissionDenied",
  EEXIST: "AlreadyExists",
  EISDIR: "BadResource",
  ENOTDIR: "BadResource",
  ELOOP: "BadResource",
  EBUSY: "Busy"
}

export const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException | undefined)?.code ?? ""

/** An error from Node, in the form that the FileSystem service gives its own. */
export const ioError = (
  method: string,
  path: string,
  cause: unknown,
  reason: SystemErrorReason = REASONS[codeOf(cause)] ?? "Unknown"
): PlatformError =>
  isPlatformError(cause)
    ? cause
    : new SystemError({
        module: "FileSystem",
        method,
        reason,
        pathOrDescriptor: path,
        description: messageOf(cause),
        cause
      })

export const attempt = <A>(method: string, path: string, call: () => A): Effect.Effect<A, PlatformError> =>
  Effect.try({ try: call, catch: (error) => ioError(method, path, error) })

/** The service knows an open file only by its descriptor; a user knows it by its path. */
export const naming =
  (path: string) =>
  (error: PlatformError): PlatformError =>
    ioError(
      error.method,
      path,
      error.cause ?? error.description,
      error._tag === "SystemError" ? error.reason : "Unknown"
    )

/** For callers whose only kind of error is this one. */
export const asIoError =
  (path: string) =>
  (error: PlatformError | Refused): PlatformError =>
    error._tag === "Refused" ? ioError("open", path, error.message, "BadResource") : error

export const failedWith =
  (...codes: Array<string>) =>
  (error: PlatformError): boolean =>
    codes.includes(codeOf(error.cause))

/** Whoever was reading the output has had enough, as `head` does. */
export const isClosedPipe = failedWith("EPIPE", "ECONNRESET")
