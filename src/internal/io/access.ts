/** Gives a new file the owner and the permissions of the one that it is to replace, and never more. */
import * as childProcess from "node:child_process"
import * as fs from "node:fs"

/** Only the superuser may give a file away, but its group may still be ours to keep. */
export const copyOwner = (old: fs.BigIntStats, fd: number): void => {
  for (const uid of [Number(old.uid), -1]) {
    try {
      return fs.fchownSync(fd, uid, Number(old.gid))
    } catch {
      continue
    }
  }
}

/**
 * Node can neither read nor set an access control list, so GNU cp does it. That also drops the entries that the new
 * file took from its folder.
 */
const copyAcl = (from: string, fd: number): boolean =>
  childProcess.spawnSync("/bin/cp", ["--attributes-only", "--preserve=mode", "--", from, "/proc/self/fd/3"], {
    stdio: ["ignore", "ignore", "ignore", fd]
  }).status === 0

/** `fd` must so far be private. */
export const copyAccess = (from: string, old: fs.BigIntStats, fd: number): void => {
  copyOwner(old, fd)
  const mode = Number(old.mode) & 0o777
  const everyone = mode & (mode >> 3) & 0o7
  const narrowed = (mode & 0o700) | (everyone << 3) | everyone
  const hasGroup = fs.fstatSync(fd, { bigint: true }).gid === old.gid
  const wanted = hasGroup ? mode : narrowed
  // On Linux, the group's bits of a file with a list are the most that any entry gives, not what the group has.
  const isExact = (wanted & 0o77) === 0 || process.platform !== "linux" || copyAcl(from, fd)
  fs.fchmodSync(fd, isExact ? wanted : narrowed)
}
