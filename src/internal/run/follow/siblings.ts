/** The files beside a followed one, and what their names say about their order. */
import * as fs from "node:fs"
import * as Path from "node:path"
import * as Effect from "effect/Effect"
import { destination, statOrNothing } from "../../io/paths.ts"
import { type Identity, identityOf, millis } from "./LogFile.ts"

export interface Entry extends Identity {
  readonly path: string
  readonly size: number
  readonly modified: number
  readonly changed: number
}

export interface Sibling extends Entry {
  /** Without the extension of its compression. */
  readonly name: string
  /** The same for all names of one series. */
  readonly pattern: string
  /** Higher for a later generation: minus its number, or its date as a fraction. Undefined if the name gives no order. */
  readonly rank: number | undefined
  /** The name is the followed file's own, with digits after it. */
  readonly isSuffixed: boolean
}

export interface Listing {
  /** The file at the followed path. */
  readonly current: Entry | undefined
  /** Those with the name of a generation, oldest first. */
  readonly named: ReadonlyArray<Sibling>
  /** Every file in the folder. */
  readonly all: () => ReadonlyArray<Sibling>
  /** The names that were listed as generations', also those that had gone when they were looked at. */
  readonly version: string
}

export const entryAt = (path: string): Entry | undefined => {
  const info = statOrNothing(path)
  if (info === undefined) return undefined
  const [modified, changed] = [millis(info.mtimeNs), millis(info.ctimeNs)]
  return { ...identityOf(info), path, size: Number(info.size), modified, changed }
}

const unpacked = (name: string): string => name.replace(/\.(gz|zst)$/, "")
const patternOf = (name: string): string => name.replace(/\d+/g, "#")

const dateIn = (label: string): number | undefined =>
  /^\D*\d{4}\D?\d\d/.test(label) ? Number(`0.${label.replace(/\D/g, "")}`) : undefined

const rankOf = (label: string): number | undefined =>
  /^\.\d{1,3}$/.test(label) ? -Number(label.slice(1)) : /^[-._][-._\dT]+$/.test(label) ? dateIn(label) : undefined

export const orNothing = <A>(read: () => A): A | undefined => {
  try {
    return read()
  } catch {
    return undefined
  }
}

/** A change to a folder this soon after the last might not show in its time. */
const TICK_MS = 50
const COARSE_TICK_MS = 2000

/** A thousand followed files may share a folder, so it is listed again only when it has changed. */
let listed: { readonly stamp: string; readonly names: ReadonlySet<string> } | undefined

const namesIn = (folder: string): ReadonlySet<string> => {
  const { changed = 0, inode } = entryAt(folder) ?? {}
  const stamp = `${folder} ${inode} ${changed}`
  if (listed?.stamp === stamp) return listed.names
  const isSettled = Date.now() - changed > (changed % 1000 === 0 ? COARSE_TICK_MS : TICK_MS)
  const names = new Set(orNothing(() => fs.readdirSync(folder)))
  listed = isSettled ? { stamp, names } : undefined
  return names
}

/** `others` are the job's other files, as `destination` gives them, which are never taken for generations. */
export const list = (path: string, others: ReadonlySet<string>): Effect.Effect<Listing> =>
  Effect.map(
    Effect.orElseSucceed(destination(path), () => Path.resolve(path)),
    (target) => {
      const { base, dir, ext, name: stem } = Path.parse(target)
      const isLink = orNothing(() => fs.readlinkSync(path)) !== undefined
      // Reports name the folder as the user did. One that is not there yet, or cannot be listed, shows no generations.
      const folder = isLink ? dir : Path.dirname(path)
      const names = namesIn(dir)
      const current = entryAt(path)

      /** For app.log: app.log.1, app.log-20240131, app.1.log and app-2024-01-31.log; and a link's earlier targets. */
      const naming = (name: string): Pick<Sibling, "rank" | "isSuffixed"> | undefined => {
        if (name.startsWith(base) && /^[-._].*\d/.test(name.slice(base.length)))
          return { rank: rankOf(name.slice(base.length)), isSuffixed: true }
        if (isLink && patternOf(name) === patternOf(base)) {
          const [rank, own] = [name, base].map((text) => dateIn(text.replace(/^.*?(?=\d{4})/, "")))
          const isOfSeries = name.replace(/\d{4}.*/, "") === base.replace(/\d{4}.*/, "")
          return rank === undefined
            ? { rank, isSuffixed: false }
            : isOfSeries && rank < own!
              ? { rank, isSuffixed: false }
              : undefined
        }
        const isInfixed = name.startsWith(stem) && name.endsWith(ext)
        const rank = isInfixed ? rankOf(name.slice(stem.length, name.length - ext.length)) : undefined
        return rank === undefined ? undefined : { rank, isSuffixed: false }
      }

      const siblings = (isAll: boolean): Array<Sibling> =>
        [...names]
          .filter((stored) => isAll || isLink || stored.startsWith(stem))
          .flatMap((stored) => {
            const name = unpacked(stored)
            const named = naming(name)
            // While a file is being compressed, it is there twice.
            if ((!named && !isAll) || (name !== stored && names.has(name)) || others.has(Path.join(dir, stored)))
              return []
            const entry = entryAt(Path.join(folder, stored))
            if (entry === undefined || entry.inode === current?.inode || !statOrNothing(entry.path)?.isFile()) return []
            return [{ ...entry, name, pattern: patternOf(name), rank: undefined, isSuffixed: false, ...named }]
          })
          .sort((a, b) => (a.rank ?? 1) - (b.rank ?? 1) || a.modified - b.modified)

      const version = [...names].filter((name) => (isLink || name.startsWith(stem)) && naming(unpacked(name))).join("/")
      return { current, named: siblings(false), all: () => siblings(true), version }
    }
  )
