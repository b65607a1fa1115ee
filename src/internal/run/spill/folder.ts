/** Where the files of a store are. */
import * as fs from "node:fs"
import * as os from "node:os"
import * as Path from "node:path"
import { codeOf } from "../../io/errors.ts"

const PREFIX = "linemill-state-"
const OWN_NAME = /^linemill-state-(\d+)-\w{6}$/
/** What `statfs` calls tmpfs and ramfs, on Linux. */
const IN_MEMORY = [0x01021994, 0x858458f6]

const attempt = <A>(call: () => A): A | undefined => {
  try {
    return call()
  } catch {
    return undefined
  }
}

const isOnDisk = (path: string): boolean =>
  attempt(() => (fs.accessSync(path, fs.constants.W_OK), !IN_MEMORY.includes(fs.statfsSync(path).type))) === true

/** Many systems keep their temporary folder in memory, which is what has run short. */
export const defaultPlace = (): string => [os.tmpdir(), "/var/tmp"].find(isOnDisk) ?? os.tmpdir()

const isRunning = (pid: number): boolean => {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return codeOf(error) !== "ESRCH"
  }
}

/** Where open files cannot be removed, as on Windows, this leaves them. */
export const removeFolder = (path: string): void => attempt(() => fs.rmSync(path, { force: true, recursive: true }))

/** Removes the folders of runs that were killed. */
export const sweep = (place: string): void => {
  for (const name of attempt(() => fs.readdirSync(place)) ?? []) {
    const pid = OWN_NAME.exec(name)?.[1]
    if (pid !== undefined && !isRunning(Number(pid))) removeFolder(Path.join(place, name))
  }
}

/** A new one, which only this user can enter. */
export const makeFolder = (place: string): string => {
  fs.mkdirSync(place, { recursive: true, mode: 0o700 })
  return fs.mkdtempSync(Path.join(place, `${PREFIX}${process.pid}-`))
}

export const freeBytes = (place: string): number => {
  const stats = attempt(() => fs.statfsSync(place))
  // Some file systems give no figures.
  return stats?.blocks ? stats.bavail * stats.bsize : Infinity
}
