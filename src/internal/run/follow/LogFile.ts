import * as fs from "node:fs"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import { attempt } from "../../io/errors.ts"
import type { InputFile } from "../../io/InputFile.ts"
import { statOrNothing } from "../../io/paths.ts"
import { NO_BYTES, startsWith } from "../../text/bytes.ts"

/** Each read starts this far back, which shows a truncation even where the file has grown again since. */
export const OVERLAP = 4 << 10
/** Further files are opened again for each read, so that any number can be followed under a low `ulimit -n`. */
const MOST_DESCRIPTORS = 128

let descriptors = 0

/** Inode numbers are used again, so the time of creation goes with them where the file system keeps one. */
export interface Identity {
  readonly inode: string
  readonly born: number
}

export const millis = (nanos: bigint): number => Number(nanos) / 1e6

/** Where Node cannot get a time of creation, it gives that of the last change. */
const hasBirths = [".", "/", process.execPath].map(statOrNothing).some((info) => info?.birthtimeNs !== info?.ctimeNs)

export const identityOf = ({ birthtimeNs, ino }: fs.BigIntStats): Identity => ({
  inode: `${ino}`,
  born: hasBirths ? millis(birthtimeNs) : 0
})

export const isSameFile = (a: Identity | null | undefined, b: Identity | null | undefined): boolean =>
  !!a && !!b && a.inode === b.inode && (a.born === b.born || a.born === 0 || b.born === 0)

/** An uncompressed file that is read as it grows, under whatever name it comes to have. */
export class LogFile implements InputFile {
  name: string
  /** As of the last read. */
  info: fs.BigIntStats
  /** It was truncated, or was not held open and has been moved. It gives nothing more. */
  isLost = false
  private fd: number | undefined
  private offset = 0
  private recent: Uint8Array = NO_BYTES
  private readonly chunkBytes: number

  constructor(name: string, chunkBytes: number) {
    const fd = fs.openSync(name, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK)
    this.name = name
    this.chunkBytes = chunkBytes
    this.info = fs.fstatSync(fd, { bigint: true })
    this.fd = this.info.isFile() && descriptors < MOST_DESCRIPTORS ? fd : undefined
    if (this.fd === undefined) fs.closeSync(fd)
    else descriptors++
    if (!this.info.isFile()) throw new Error("it is not a regular file")
  }

  readonly read: Effect.Effect<Uint8Array | undefined, PlatformError> = Effect.suspend(() =>
    attempt("read", this.name, () => this.readNow())
  )

  readonly close = Effect.sync(() => {
    if (this.fd !== undefined) {
      fs.closeSync(this.fd)
      descriptors--
    }
    this.fd = undefined
    this.isLost = true
  })

  private readNow(): Uint8Array | undefined {
    this.isLost ||= this.fd === undefined && statOrNothing(this.name) === undefined
    if (this.isLost) return undefined
    const { offset, recent } = this
    const fd = this.fd ?? fs.openSync(this.name, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK)
    try {
      const info = fs.fstatSync(fd, { bigint: true })
      const wanted = Math.min(this.chunkBytes, Math.max(0, Number(info.size) - offset))
      const buffer = Buffer.allocUnsafe(recent.length + wanted)
      const bytes = buffer.subarray(0, fs.readSync(fd, buffer, 0, buffer.length, offset - recent.length))
      this.isLost = !isSameFile(identityOf(info), identityOf(this.info)) || !startsWith(bytes, 0, recent)
      if (this.isLost) return undefined
      this.info = info
      if (bytes.length === recent.length) return undefined
      this.offset += bytes.length - recent.length
      this.recent = Buffer.from(bytes.subarray(-OVERLAP))
      return bytes.subarray(recent.length)
    } finally {
      if (fd !== this.fd) fs.closeSync(fd)
    }
  }
}
