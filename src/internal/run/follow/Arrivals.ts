/** Counts the files that come to a followed path. Once the one being read has left the folder, nothing else shows them. */
import * as fs from "node:fs"
import * as Path from "node:path"
import * as Effect from "effect/Effect"
import type { Scope } from "effect/Scope"
import { turn } from "../../io/turn.ts"
import { entryAt, orNothing } from "./siblings.ts"

const LOOK_MS = 100
/** After a longer time between two looks, the path may have led to any number of files. */
const BLIND_MS = 2000

/** One watcher serves a folder: a thousand followed files may share it, and each write to any of them is an event. */
const folders = new Map<string, { readonly watcher: fs.FSWatcher; readonly listeners: Set<(name: string) => void> }>()

/** Linux queues each change of a name, so it shows what falls between two looks. Other systems' events are vaguer. */
const onRenames = (dir: string, listener: (name: string) => void): (() => void) => {
  if (process.platform === "linux" && !folders.has(dir)) {
    const listeners = new Set<typeof listener>()
    const watcher = orNothing(() =>
      fs.watch(dir, (event, name) => event === "rename" && listeners.forEach((tell) => tell(name ?? "")))
    )
    if (watcher) folders.set(dir, { watcher: watcher.on("error", () => undefined), listeners })
  }
  const folder = folders.get(dir)
  folder?.listeners.add(listener)
  return () => {
    if (!folder?.listeners.delete(listener) || folder.listeners.size > 0) return
    folder.watcher.close()
    folders.delete(dir)
  }
}

/** Waits until the events so far have been heard. The first turn may end before the event loop has polled. */
export const heard = Effect.zipRight(turn, turn)

export class Arrivals {
  private readonly path: string
  /** The inode of the file that was last read at the path. Unknown after a resume. */
  private own: string | undefined = undefined
  private seen: string | undefined = undefined
  private seenAt = 0
  /** Since the path last led to that file: how many others were seen there, and how often the name came or went. */
  private others = 0
  private renames = 0

  constructor(path: string) {
    this.path = Path.resolve(path)
  }

  expect(inode: string | undefined): void {
    this.own = inode ?? ""
    this.look()
  }

  /** At least how many files have come since that one, or undefined if this run has read none at the path. */
  get count(): number | undefined {
    this.look()
    // A link is moved in one step. A file leaves in one, and the next comes in another.
    const steps = orNothing(() => fs.readlinkSync(this.path)) === undefined ? 2 : 1
    return this.own === undefined ? undefined : Math.max(this.others, Math.ceil(this.renames / steps))
  }

  readonly watch: Effect.Effect<unknown, never, Scope> = Effect.acquireRelease(
    Effect.sync(() => {
      const { base, dir } = Path.parse(this.path)
      const leave = onRenames(dir, (name) => (this.renames += Number(name === base)))
      return { leave, timer: setInterval(() => this.look(), LOOK_MS) }
    }),
    ({ leave, timer }) => Effect.sync(() => (clearInterval(timer), leave()))
  )

  private look(): void {
    const now = entryAt(this.path)?.inode
    if (now === (this.own ?? now) && now !== undefined) this.others = this.renames = 0
    else if (now !== undefined && now !== this.seen) this.others += Date.now() - this.seenAt > BLIND_MS ? 2 : 1
    this.seen = now ?? this.seen
    this.seenAt = Date.now()
  }
}
