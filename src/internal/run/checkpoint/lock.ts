/**
 * Keeps a checkpoint to one run. The kernel holds the lock and drops it with the process, however that ends, so there
 * is no lock to clear by hand and no process id to be fooled by.
 */
import { createHash, randomBytes } from "node:crypto"
import * as fs from "node:fs"
import * as net from "node:net"
import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { ioError, naming } from "../../io/errors.ts"
import { destination } from "../../io/paths.ts"
import { Refused } from "../../diagnostic/Refused.ts"

/** Releases of Node differ in how they pad a shorter name. */
const SOCKET_NAME_BYTES = 108
/** Node has no name for this flag of macOS and the BSDs. */
const O_EXLOCK = 0x20

type Release = () => void

const hash = (text: string): string => createHash("sha256").update(text).digest("hex")

const isHeld = (error: unknown): boolean =>
  ["EADDRINUSE", "EAGAIN"].includes((error as NodeJS.ErrnoException).code ?? "")

/** Only one process at a time can listen on a name. */
const listen = (path: string): Promise<Release> =>
  new Promise((resolve, reject) => {
    const server = net.createServer((socket) => socket.destroy()).unref()
    server.on("error", reject).listen({ path, exclusive: true }, () => resolve(() => server.close()))
  })

/** A run that is too busy to accept still answers, from its backlog, or with EAGAIN once that is full. */
const answers = (path: string): Promise<boolean> =>
  new Promise((resolve) => {
    const socket = net.connect(path, () => (socket.destroy(), resolve(true)))
    socket.on("error", (error) => resolve(isHeld(error)))
  })

/**
 * A socket file is seen from every network namespace, but outlives a killed run. Taking one over would be a race, so
 * each run listens on a file of its own and then tries the others: of two runs, the later to listen finds the earlier.
 */
const announce = async (folder: string, prefix: string): Promise<Release> => {
  const fd = fs.openSync(folder, "r")
  // A socket's path is limited to 108 bytes, and this one is short wherever the folder is.
  const via = `/proc/self/fd/${fd}/`
  const own = prefix + randomBytes(8).toString("hex")
  let stop: Release | undefined
  const release = (): void => (stop?.(), fs.closeSync(fd))
  try {
    stop = await listen(via + own)
    // So that another user's run can try it.
    await fs.promises.chmod(via + own, 0o666).catch(() => {})
    const others = fs.readdirSync(via).filter((name) => name.startsWith(prefix) && name !== own)
    const answered = await Promise.all(others.map((name) => answers(via + name)))
    // Ours is gone if another run tried it just before it listened.
    if (answered.includes(true) || !fs.existsSync(via + own)) throw Object.assign(new Error(), { code: "EADDRINUSE" })
    for (const name of others) await fs.promises.unlink(via + name).catch(() => {})
    return release
  } catch (error) {
    release()
    throw error
  }
}

/** The name with no file behind it decides within one namespace, and is all there is where a folder takes no socket. */
const onLinux = async (name: string, folder: string, base: string): Promise<Release> => {
  const release = await listen(`\0${name}`.padEnd(SOCKET_NAME_BYTES, "-"))
  try {
    const withdraw = await announce(folder, `.linemill-lock-${hash(base).slice(0, 16)}-`)
    return () => (withdraw(), release())
  } catch (error) {
    if (!isHeld(error)) return release
    release()
    throw error
  }
}

const acquire = async (target: string): Promise<Release> => {
  const [folder, base] = [Path.dirname(target), Path.basename(target)]
  const { dev, ino } = fs.statSync(folder, { bigint: true })
  const name = `linemill-${hash(`${dev}:${ino}:${base}`)}`
  if (process.platform === "win32") return listen(`\\\\.\\pipe\\${name}`)
  if (process.platform === "linux") return onLinux(name, folder, base)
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
        isHeld(error)
          ? new Refused({ message: `the checkpoint ${path} is in use by another run` })
          : ioError("lock", path, error)
    })
    yield* Effect.acquireRelease(acquiring, (release) => Effect.sync(release))
  })
