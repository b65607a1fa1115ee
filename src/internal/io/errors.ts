import { isPlatformError, type PlatformError, SystemError, type SystemErrorReason } from "@effect/platform/Error"
import * as Effect from "effect/Effect"

const REASONS: Readonly<Record<string, SystemErrorReason>> = {
  ENOENT: "NotFound",
  EACCES: "PermissionDenied",
  EEXIST: "AlreadyExists",
  EISDIR: "BadResource",
  ENOTDIR: "BadResource",
  ELOOP: "BadResource",
  EBUSY: "Busy"
}

/** An error from Node, in the form that the FileSystem service gives its own. */
export const ioError = (
  method: string,
  path: string,
  cause: unknown,
  reason: SystemErrorReason = REASONS[(cause as NodeJS.ErrnoException | undefined)?.code ?? ""] ?? "Unknown"
): PlatformError =>
  isPlatformError(cause)
    ? cause
    : new SystemError({
        module: "FileSystem",
        method,
        reason,
        pathOrDescriptor: path,
        description: cause instanceof Error ? cause.message : String(cause),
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

export const errorCode = (error: PlatformError): string | undefined =>
  (error.cause as NodeJS.ErrnoException | undefined)?.code

export const isNotFound = (error: PlatformError): boolean => error._tag === "SystemError" && error.reason === "NotFound"

/** Whoever was reading the output has had enough, as `head` does. */
export const isClosedPipe = (error: PlatformError): boolean => ["EPIPE", "ECONNRESET"].includes(errorCode(error) ?? "")
