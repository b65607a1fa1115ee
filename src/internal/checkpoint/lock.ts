/**
 * Keeps a checkpoint to one run. The kernel holds the lock and drops it with the process, however that ends, so there
 * is no stale lock to recognise and no process id to be fooled by.
 */
import { createHash } from "node:crypto"
import * as fs from "node:fs"
import * as net from "node:net"
import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { ioError, naming } from "../io/errors.ts"
import { destination } from "../io/paths.ts"
import { Refused } from "../Refused.ts"

/** Releases of Node differ in how they pad a shorter name. */
const SOCKET_NAME_BYTES = 108
/** Node has no name for this flag of macOS and the BSDs. */
const O_EXLOCK = 0x20

type Release = () => void

/** Only one process at a time can listen on a name. These have no file behind them. */
const listen = (name: string): Promise<Release> =>
  new Promise((resolve, reject) => {
    const server = net.createServer((socket) => socket.destroy()).unref()
    server.on("error", reject).listen({ path: name, exclusive: true }, () => resolve(() => server.close()))
  })

const acquire = async (target: string): Promise<Release> => {
  const [folder, base] = [Path.dirname(target), Path.basename(target)]
  const { dev, ino } = fs.statSync(folder, { bigint: true })
  const name = `linemill-${createHash("sha256").update(`${dev}:${ino}:${base}`).digest("hex")}`
  if (process.platform === "win32") return listen(`\\\\.\\pipe\\${name}`)
  if (process.platform === "linux") return listen(`\0${name}`.padEnd(SOCKET_NAME_BYTES, "-"))
  const { O_CREAT, O_NONBLOCK, O_RDWR } = fs.constants
  const fd = fs.openSync(Path.join(folder, `.${base}.linemill-lock`), O_CREAT | O_RDWR | O_NONBLOCK | O_EXLOCK)
  return () => fs.closeSync(fd)
}

export const lock = (path: string): Effect.Effect<void, PlatformError | Refused, FileSystem | Scope> =>
  Effect.gen(function* () {
    const target = yield* Effect.mapError(destination(path), naming(path))
    const acquiring = Effect.tryPromise({
      try: () => acquire(target),
      catch: (error) =>
        ["EADDRINUSE", "EAGAIN"].includes((error as NodeJS.ErrnoException).code ?? "")
          ? new Refused({ message: `the checkpoint ${path} is in use by another run` })
          : ioError("lock", path, error)
    })
    yield* Effect.acquireRelease(acquiring, (release) => Effect.sync(release))
  })
