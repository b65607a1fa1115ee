/** Tables of rows in order of their keys' bytes, in one LMDB file that lasts as long as the run. */
import * as modules from "node:module"
import * as Path from "node:path"
import type * as Lmdb from "lmdb"
import { StateTooLarge } from "../../diagnostic/errors.ts"
import { ByteWriter } from "../../text/ByteWriter.ts"
import { escapeControls } from "../../text/escape.ts"
import { Batch } from "./Batch.ts"
import { freeBytes, makeFolder, removeFolder, sweep } from "./folder.ts"
import { copyOf, type Slice, sliceOf } from "./Slice.ts"

const PAGE = 4096
/** A transaction holds each page that it changes in memory, and a row may change one of its own. */
const ROWS_AT_ONCE = 2048
const BYTES_AT_ONCE = 1 << 20
const ROWS_READ_AT_ONCE = 512
/**
 * LMDB takes keys of up to 1978 bytes. Of a longer one, a row of exactly `LINK` bytes holds the start and names a
 * branch: a prefix, under which the rest is a key again.
 */
const LINK = 1920
const BRANCH = 0xff
const BRANCH_BYTES = 7

/** Why states cannot move to disk at all. */
export class Unavailable extends Error {}

const reasonOf = (error: unknown): string =>
  escapeControls(error instanceof Error ? error.message.replace(/^E[A-Z]+: /, "").split(/[\n:,]/)[0]! : String(error))

/** Throws `Unavailable`. */
export const loadEngine = (): typeof Lmdb => {
  try {
    return modules.createRequire(import.meta.url)("lmdb")
  } catch (error) {
    throw new Unavailable(`the optional package lmdb does not load (${reasonOf(error)})`)
  }
}

const read = sliceOf(Buffer.alloc(0))

/** Keys and values pass through the engine's own buffers, with no copy. What it gives is valid until its next call. */
const codecs = {
  keyEncoder: {
    writeKey: ({ bytes, end, start }: Slice, target: Uint8Array, from: number): number => {
      let at = from
      for (let i = start; i < end; i++) target[at++] = bytes[i]!
      return at
    },
    readKey: (bytes: Buffer, start: number, end: number): Slice => {
      read.bytes = bytes
      read.start = start
      read.end = end
      return read
    }
  },
  encoder: {
    encode: ({ bytes, end, start }: Slice): Uint8Array =>
      new Uint8Array(bytes.buffer, bytes.byteOffset + start, end - start),
    decode: (bytes: Uint8Array): Slice =>
      sliceOf(Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length))
  }
}

interface Engine {
  get(key: Slice): Slice | undefined
  putSync(key: Slice, value: Slice): void
  removeSync(key: Slice): void
  getRange(range: { start: Slice; exclusiveStart?: boolean }): Iterable<{ key: Slice; value: Slice }>
  transactionSync(work: () => void): void
  close(): unknown
}

/** How far a scan has come in a table or branch. `head` is the part of the keys that its links hold. */
interface Level {
  readonly prefix: Buffer
  readonly head: Buffer
  after?: Buffer
}

const startsWith = ({ bytes, start }: Slice, prefix: Buffer): boolean => {
  for (let i = 0; i < prefix.length; i++) if (bytes[start + i] !== prefix[i]) return false
  return true
}

const isLong = (key: Slice): boolean => key.end - key.start >= LINK

export const writeTable = (out: ByteWriter, table: number): ByteWriter => (out.byte(table >> 8), out.byte(table), out)

export class Disk {
  readonly batch: Batch
  private readonly place: string
  private readonly folder: string
  private readonly engine: Engine
  private branches = 0

  /** Throws `Unavailable`. */
  constructor({ open }: typeof Lmdb, place: string, batchBytes: number) {
    this.place = place
    let folder
    try {
      sweep(place)
      folder = this.folder = makeFolder(place)
      this.checkSpace(0)
      this.engine = open(Path.join(folder, "state.mdb"), {
        ...codecs,
        noSync: true,
        noMemInit: true,
        permissionsMode: 0o600,
        // Only addresses are set aside, except on Windows, where the file would be as large.
        ...(process.platform === "win32" ? {} : { mapSize: 2 ** 36 })
      } as never) as never
    } catch (error) {
      throw new Unavailable(this.complaint(error))
    } finally {
      // An open file needs no name, and without one it goes with the process, however that ends.
      if (folder !== undefined) removeFolder(folder)
    }
    this.batch = new Batch(batchBytes)
  }

  close(): void {
    this.engine.close()
    removeFolder(this.folder)
  }

  /** The key begins with its table. The value must be read before anything else is done here. */
  get(key: Slice): Slice | undefined {
    const last = isLong(key) ? this.chain(key, false)?.at(-1) : key
    return last && this.engine.get(last)
  }

  /** Writes what is in the batch. */
  flush(): void {
    const rows = this.batch.take()
    let row = rows.next()
    const some = (): void => {
      let [count, bytes] = [0, 0]
      for (; !row.done && count < ROWS_AT_ONCE && bytes < BYTES_AT_ONCE; count++) {
        const [key, value] = row.value
        bytes += (value ?? key).end - key.start
        if (isLong(key)) this.writeLong(key, value)
        else if (value === undefined) this.engine.removeSync(key)
        else this.engine.putSync(key, value)
        row = rows.next()
      }
      this.checkSpace(count * PAGE + 2 * bytes)
    }
    try {
      while (!row.done) this.engine.transactionSync(some)
    } catch (error) {
      throw new StateTooLarge(`the state has outgrown memory, and ${this.complaint(error)}`)
    }
  }

  /** What `parse` makes of each row of a table, but for `undefined`. It reads ahead, and holds no cursor meanwhile. */
  *scan<A>(table: number, parse: (key: Slice, value: Slice) => A | undefined): Generator<A, void> {
    const prefix = writeTable(new ByteWriter(), table).take()
    const levels: Array<Level> = [{ prefix, head: Buffer.alloc(0) }]
    while (levels.length > 0) yield* this.readOn(levels, parse)
  }

  private readOn<A>(levels: Array<Level>, parse: (key: Slice, value: Slice) => A | undefined): Array<A> {
    const level = levels.at(-1)!
    const found: Array<A> = []
    let bytes = 0
    const range = { start: sliceOf(level.after ?? level.prefix), exclusiveStart: level.after !== undefined }
    for (const { key, value } of this.engine.getRange(range)) {
      if (!startsWith(key, level.prefix)) break
      const isLink = isLong(key)
      const isLast = isLink || (bytes += value.end + BYTES_AT_ONCE / ROWS_READ_AT_ONCE) >= BYTES_AT_ONCE
      if (isLast) level.after = copyOf(key)
      key.start += level.prefix.length
      if (isLink) {
        const prefix = copyOf(value)
        levels.push({ prefix, head: copyOf(key) })
      } else {
        const whole =
          levels.length === 1 ? key : sliceOf(Buffer.concat([...levels.map((own) => own.head), copyOf(key)]))
        const parsed = parse(whole, value)
        if (parsed !== undefined) found.push(parsed)
      }
      if (isLast) return found
    }
    levels.pop()
    return found
  }

  /** The keys of a long key's links, and then that of its own row. */
  private chain(key: Slice, creates: boolean): Array<Slice> | undefined {
    const keys = [{ ...key, end: key.start + LINK }]
    for (let at = key.start + LINK; isLong(keys.at(-1)!); at += LINK - BRANCH_BYTES) {
      let branch = this.engine.get(keys.at(-1)!)
      if (branch === undefined) {
        if (!creates) return undefined
        branch = sliceOf(Buffer.alloc(BRANCH_BYTES, BRANCH))
        branch.bytes.writeUIntBE(this.branches++, 1, BRANCH_BYTES - 1)
        this.engine.putSync(keys.at(-1)!, branch)
      }
      const rest = key.bytes.subarray(at, Math.min(at + LINK - BRANCH_BYTES, key.end))
      keys.push(sliceOf(Buffer.concat([copyOf(branch), rest])))
    }
    return keys
  }

  private writeLong(key: Slice, value: Slice | undefined): void {
    const keys = this.chain(key, value !== undefined)
    if (value !== undefined) return this.engine.putSync(keys!.at(-1)!, value)
    for (const own of keys?.reverse() ?? []) {
      this.engine.removeSync(own)
      // The link to a branch goes with its last row.
      const prefix = own.bytes.subarray(own.start, own.start + BRANCH_BYTES)
      const [next] = this.engine.getRange({ start: sliceOf(prefix) })
      if (next !== undefined && startsWith(next.key, prefix)) return
    }
  }

  /** The engine would print its own complaint, or crash if it could not even write its lock file. */
  private checkSpace(bytes: number): void {
    if (freeBytes(this.place) < bytes + 32 * PAGE) throw new Error("no space left on device")
  }

  private complaint(error: unknown): string {
    // That is what the engine makes of a write that was cut short.
    const reason = reasonOf(error).toLowerCase().replace("input/output error", "it may be full")
    return `${escapeControls(this.place)} cannot be written to (${reason}). Name another \`stateDir\``
  }
}
