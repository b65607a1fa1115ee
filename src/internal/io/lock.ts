/**
 * Keeps a file to one run. A lock is a hidden folder with a socket in it, on which its run listens. The kernel stops
 * the listening when the process ends, however it ends, so there is no lock to clear by hand and no process id to be
 * fooled by, even between containers.
 *
 * A run prepares such a folder and renames it into place, which succeeds only while nothing but an empty folder is
 * there. To empty it, a run removes the sockets that nobody listens on. No two of those ever have the same name.
 *
 * On Windows, and on Linux for a file's other names, the socket has no file at all.
 */
import * as crypto from "node:crypto"
import * as fs from "node:fs"
import * as net from "node:net"
import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { Refused } from "../diagnostic/Refused.ts"
import { attempt, codeOf, ioError } from "./errors.ts"
import { removeOnExit } from "./leftovers.ts"
import { destination, fileId, uniqueName } from "./paths.ts"

const LONGEST_SOCKET_PATH = 103
/** All that an address holds. Some releases of Node pad a shorter name, and so would not meet the others. */
const ABSTRACT_NAME_BYTES = 108
const LONGEST_NAME = 200
/** The same for every run, which `os.tmpdir()` is not. */
const SHARED_FOLDER = "/tmp"

type Release = () => void
type Locking = Effect.Effect<void, PlatformError | Refused, Scope>

const listen = (path: string): Promise<net.Server> =>
  new Promise((resolve, reject) => {
    const server = net.createServer((socket) => socket.destroy()).unref()
    server.on("error", reject).listen({ path, exclusive: true }, () => resolve(server))
  })

/** A run that is too busy to accept still answers, from its backlog, or with EAGAIN once that is full. */
const answers = (path: string): Promise<boolean> =>
  new Promise((resolve) => {
    const socket = net.connect(path, () => (socket.destroy(), resolve(true)))
    socket.on("error", (error) => resolve(!["ECONNREFUSED", "ENOENT", "ENOTSOCK"].includes(codeOf(error))))
  })

/** A socket's path must be short. On Linux, that through a descriptor is, wherever the folder lies. */
const socketPath = (folder: string, fd: number, name: string): string => {
  const path = Path.join(process.platform === "linux" ? `/proc/self/fd/${fd}` : folder, name)
  if (Buffer.byteLength(path) > LONGEST_SOCKET_PATH) throw new Error("its path is too long for a socket")
  return path
}

/** Whether a run holds the lock. If not, it is left empty. */
const isHeld = async (lock: string): Promise<boolean> => {
  let fd: number | undefined
  try {
    fd = fs.openSync(lock, fs.constants.O_RDONLY | fs.constants.O_DIRECTORY | fs.constants.O_NOFOLLOW)
    for (const name of fs.readdirSync(lock)) {
      const socket = socketPath(lock, fd, name)
      if (await answers(socket)) return true
      fs.unlinkSync(socket)
    }
  } catch (error) {
    // Another run got there first.
    if (codeOf(error) !== "ENOENT") throw error
  } finally {
    if (fd !== undefined) fs.closeSync(fd)
  }
  return false
}

const ignoring = (tidy: () => void): void => {
  try {
    tidy()
  } catch {
    // What is left stands in nobody's way.
  }
}

/** Nothing if another run has it. */
const acquire = async (lock: string): Promise<Release | undefined> => {
  const own = Math.random().toString(36).slice(2, 12)
  let folder = Path.join(Path.dirname(lock), uniqueName())
  let fd: number | undefined
  let server: net.Server | undefined
  const release = (): void => {
    server?.close()
    if (fd !== undefined) fs.closeSync(fd)
    ignoring(() => fs.rmSync(Path.join(folder, own), { force: true }))
    ignoring(() => fs.rmdirSync(folder))
  }
  try {
    fs.mkdirSync(folder, 0o700)
    fd = fs.openSync(folder, fs.constants.O_RDONLY | fs.constants.O_DIRECTORY | fs.constants.O_NOFOLLOW)
    const socket = socketPath(folder, fd, own)
    // Other runs must be able to reach it under its later name too.
    socketPath(lock, fd, own)
    server = await listen(socket)
    // Whoever may write beside the lock may try it, and take it over from a run that was killed.
    fs.chmodSync(socket, 0o666)
    const { gid, mode, uid } = fs.statSync(Path.dirname(lock))
    ignoring(() => fs.fchownSync(fd!, process.getuid?.() === 0 ? uid : -1, gid))
    fs.fchmodSync(fd, (mode & 0o1777) | 0o700)
    while (!(await isHeld(lock))) {
      try {
        fs.renameSync(folder, lock)
        folder = lock
        return release
      } catch (error) {
        if (!["ENOTEMPTY", "EEXIST"].includes(codeOf(error))) throw error
      }
    }
  } catch (error) {
    release()
    throw error
  }
  release()
  return undefined
}

/** For a name that the kernel keeps, and gives to one process at a time. */
const acquireName = (name: string): Promise<Release | undefined> =>
  listen(name).then(
    (server) => () => void server.close(),
    (error) => (codeOf(error) === "EADDRINUSE" ? undefined : Promise.reject(error))
  )

const hash = (text: string): string => crypto.createHash("sha256").update(text).digest("hex").slice(0, 32)

/** Gives whatever `acquiring` takes back when the scope ends. */
const hold = (acquiring: () => Promise<Release | undefined>, path: string, role: string): Locking =>
  Effect.acquireRelease(
    Effect.tryPromise({ try: acquiring, catch: (error) => ioError("lock", path, error) }),
    (release) => Effect.sync(() => release?.())
  ).pipe(
    Effect.flatMap((release) =>
      release ? Effect.void : new Refused({ message: `the ${role} ${path} is in use by another run` })
    )
  )

const take = (folder: string, name: string, path: string, role: string): Locking => {
  const lock = Path.join(folder, `.${Buffer.byteLength(name) > LONGEST_NAME ? hash(name) : name}.linemill-lock`)
  return process.platform === "win32"
    ? hold(() => acquireName(`\\\\.\\pipe\\linemill-${hash(lock.toLowerCase())}`), path, role)
    : Effect.zipRight(
        hold(() => acquire(lock), path, role),
        removeOnExit(lock)
      )
}

const isIoError = (error: PlatformError | Refused): error is PlatformError => error._tag !== "Refused"

/** Locks a path, through any symbolic links, whether or not a file is there. */
export const lock = (path: string, role = "checkpoint"): Locking =>
  Effect.gen(function* () {
    const target = yield* destination(path)
    const [folder, name] = [Path.dirname(target), Path.basename(target)]
    // Not every folder can be written to, or hold a socket.
    yield* Effect.catchIf(take(folder, name, path, role), isIoError, () =>
      Effect.flatMap(
        attempt("lock", path, () => fileId(fs.statSync(folder, { bigint: true }))),
        (id) => take(SHARED_FOLDER, hash(`${id}:${name}`), path, role)
      )
    )
  })

/**
 * Also locks a file that is written in place against its other names: hard links and bind mounts. Once the file is gone
 * no run would take over a folder that a kill had left, so Linux has an abstract socket instead.
 */
export const lockOpenFile = (info: fs.BigIntStats, path: string, role: string): Effect.Effect<void, Refused, Scope> =>
  ifPossible(
    process.platform === "linux"
      ? hold(() => acquireName(`\0linemill-${fileId(info)}`.padEnd(ABSTRACT_NAME_BYTES, ".")), path, role)
      : take(SHARED_FOLDER, fileId(info), path, role)
  )

/** Goes on without a lock where the system allows none. */
export const ifPossible = (locking: Locking): Effect.Effect<void, Refused, Scope> =>
  Effect.catchIf(locking, isIoError, () => Effect.void)
