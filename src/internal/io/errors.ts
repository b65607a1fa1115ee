import { isPlatformError, type PlatformError, SystemError, type SystemErrorReason } from "@effect/platform/Error"

/** An error from one of Node's streams, in the form that the FileSystem service gives its own. */
export const ioError = (
  method: string,
  path: string,
  cause: unknown,
  reason: SystemErrorReason = "Unknown"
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
