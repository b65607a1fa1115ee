/** One path as a feed that knows where it stands: hashed, resumable, and through its generations if it is followed. */
import * as Effect from "effect/Effect"
import { diagnostic } from "../../diagnostic/locate.ts"
import { foundAt, lineContinued } from "../../diagnostic/problem.ts"
import type { Refused } from "../../diagnostic/Refused.ts"
import { isCompressed } from "../../io/compression.ts"
import { type InputOptions, openInput } from "../../io/input.ts"
import type { TextSource } from "../../read/TextSource.ts"
import { NO_BYTES } from "../../text/bytes.ts"
import { damaged } from "../checkpoint/file.ts"
import { HashedFile, type Opening } from "../checkpoint/HashedFile.ts"
import type { SavedInput } from "../checkpoint/header.ts"
import { restorePlace } from "../checkpoint/place.ts"
import { mismatch, pastPrefix } from "../checkpoint/resume.ts"
import type { Feed, Refill } from "../Feed.ts"
import { Follower } from "./Follower.ts"
import { Generation } from "./Generation.ts"
import { entryAt } from "./siblings.ts"

const CHUNK_BYTES = 256 << 10
/** How long the next generation's lines wait for half a line in this one. They must still appear within a second. */
const HALF_LINE_MS = 400
/** Nothing tells whether a file still has a writer, so an earlier generation is read until it has been this quiet. */
const QUIET_MS = 60 * 60_000
/** Shorter, because holding a deleted file holds its space on the disk. */
const DELETED_QUIET_MS = 5 * 60_000
const MOST_EARLIER = 32
const SHOWN_BYTES = 256
const CARRY_ON = "to carry on from the checkpoint with the line as it was read, run once with `follow` with `acceptGap`"

export interface TrackOptions extends Pick<InputOptions, "chunkBytes" | "compression" | "onRead"> {
  /** The named input that the file belongs to, and its place among all the files. */
  readonly input?: string | undefined
  readonly index: number
  readonly follow: boolean
  readonly skips: boolean
  /** With a checkpoint, that holds until the end of the file is first reached. */
  readonly acceptGap: boolean
  readonly checkpoint: string | undefined
  /** The job's other files, as `destination` gives them, which are never taken for generations of this one. */
  readonly others: ReadonlySet<string>
  /** Told when the last checkpoint may soon be unable to find its place. */
  readonly onUrgent: () => void
}

/** The first bytes of the file being read. */
export interface Head {
  readonly bytes: Uint8Array
  /** They are all that the source has been given. */
  readonly isAll: boolean
  /** Those of them that it has consumed. */
  readonly consumed: Uint8Array
}

export interface Tracked extends Feed {
  /** Where the source stands in it. Between records only. */
  position(): SavedInput
  head(): Head
}

/** Checks the saved place at once, and changes no file. Several may take turns with one source, each to its end. */
export const tracked = (
  source: TextSource,
  path: string,
  saved: SavedInput | undefined,
  options: TrackOptions
): Opening<Tracked, Refused> =>
  Effect.gen(function* () {
    const { acceptGap, checkpoint, chunkBytes = CHUNK_BYTES, compression, follow, onRead, onUrgent, others } = options
    const files: Array<Generation> = saved ? [] : [new Generation(path)]
    for (const own of saved?.files ?? []) {
      const place = restorePlace(own.place, source.reader.document)
      if (place === undefined) return yield* damaged(checkpoint!, "its place does not fit the pipeline's format")
      files.push(Generation.resumed(path, own, place))
    }
    const only = files.at(-1)!
    only.isClosed = saved?.isFinished === true

    let follower: Follower | undefined
    /** A plain file is opened when its turn comes, or its place must be checked. */
    let opening: Opening<void> = Effect.void
    // A file that an earlier run followed is read through its generations, also by a run that ends.
    if (!only.isClosed && (follow || (saved?.rotations && !isCompressed(path, compression)))) {
      const log = { path, others, chunkBytes }
      const before = { atPath: only.identity, previous: null, earlierUntil: only.since, laterAfter: only.since }
      const isNew = saved === undefined || (!saved.rotations && only.consumed.bytes === 0)
      const rotations = isNew ? yield* Follower.rotationsAt(log) : (saved.rotations ?? before)
      if (isNew) only.identity = null
      follower = new Follower(log, files, rotations, follow, acceptGap)
      yield* follower.start
    } else {
      // A later run may follow the file.
      const entry = entryAt(path)
      if (entry) only.noteEntry(entry)
      only.since = entry?.modified ?? 0
      opening = Effect.flatMap(
        HashedFile.open(openInput(path, options)),
        (file) => ((opening = Effect.void), only.moveTo(file))
      )
      const { consumed, isClosed, isCut } = only
      if (consumed.bytes > 0 || isClosed) {
        yield* opening
        yield* pastPrefix(checkpoint!, "input", only.file, consumed)
        // The lines of later inputs came after this one's, so even its growth is a change.
        if ((isClosed || isCut) && (yield* only.file.hasMore))
          return yield* mismatch(checkpoint!, `the input ${path} has grown since the run went on to the next`)
        if (isClosed) yield* only.file.close
      }
    }

    const newest = (): Generation => follower?.newest ?? only
    /** The generation that the source has open. */
    let entered: Generation | undefined
    let enteredFile: HashedFile | undefined
    const isIn = (own: Generation): boolean => entered === own && enteredFile === own.file
    /** How many bytes the source has had, while those are the top of one file and nothing else. */
    let given = saved ? NaN : 0
    let isSettled = only.isClosed

    const rest = (): void => {
      entered?.restAt(source.position)
      if (entered && !source.isOpen) [entered.isClosed, entered] = [true, undefined]
    }

    /** Puts the source where it stood in a file, and gives it again what it had not consumed. */
    const enter = (own: Generation): Refill => {
      source.switchTo(own.name, own.position, options.index)
      source.feed(own.held)
      if (enteredFile) given = NaN
      ;[entered, enteredFile] = [own, own.file]
      return "more"
    }

    /** What a writer adds to a line that was read unfinished is a bad line. A run that stops there stands before it. */
    const continued = (own: Generation, added: Uint8Array): Refill => {
      const { encoding } = source.framer
      const shown = encoding.toUtf8(Buffer.from(added.subarray(0, SHOWN_BYTES)))
      const hint = checkpoint === undefined || options.skips ? undefined : CARRY_ON
      const line = own.position.place.line - 1
      const found = diagnostic(lineContinued(foundAt(shown, 0, shown.length)), own.name, line, 1, undefined, hint)
      if (options.skips && own.passOver(encoding)) enter(own)
      source.refuse(found, Buffer.concat([added, encoding.newline]))
      return "more"
    }

    const take = (own: Generation): Refill => {
      if (!isIn(own)) return enter(own)
      const { encoding } = source.framer
      const added = own.isCut && !follower!.acceptsGap ? own.addition(encoding) : NO_BYTES
      if (added.length > 0) return continued(own, added)
      if (follower && own.passOver(encoding)) return ((given = NaN), enter(own))
      if (follower && (own.sought.isBlank || own.log?.info.nlink === 0n)) onUrgent()
      const chunk = own.file.take()
      if (follower) onRead?.(chunk.length)
      given += chunk.length
      own.activeAt = Date.now()
      source.reader.source = own.name
      source.feed(chunk)
      return "more"
    }

    /** Reads an unfinished record as it stands. */
    const end = (own: Generation, isLast: boolean): Refill => {
      given = NaN
      if (!isIn(own)) return enter(own)
      const { encoding } = source.framer
      const held = Buffer.from(own.held)
      // An event of several lines that ends with a line is whole. Whatever else is held, more of it may come.
      const last = held.length - encoding.unit
      const isWhole = source.reader.document[0]!.syntax.multiline && last >= 0 && encoding.isBreakAt(held, last)
      if (own.isUnfinished && !isWhole) own.cutAt = own.position.frame.offset + held.length
      source.reader.source = own.name
      if (isLast) source.close()
      else source.endLine()
      return "more"
    }

    /** A log that was rotated before anything was written to it lacks no header. */
    const letGo = (own: Generation): Refill => {
      if (!own.saved && (own.consumed.bytes > 0 || own.isUnfinished)) return end(own, true)
      own.isClosed = true
      if (entered === own) entered = undefined
      return "more"
    }

    const isOver = ({ activeAt, log }: Generation, earlier: Array<Generation>): boolean =>
      log === undefined ||
      Date.now() - activeAt >= (log.info.nlink === 0n ? DELETED_QUIET_MS : QUIET_MS) ||
      (earlier.length > MOST_EARLIER && earlier.every((own) => own.activeAt >= activeAt))

    const turn = (own: Follower): Opening<Refill> =>
      Effect.gen(function* () {
        const { newest: old, next } = own
        // A writer knows nothing of a truncation, so the top of the file goes on where the copy ends.
        const carried = next!.wasTruncated && !old.position.frame.discarding ? old.held : NO_BYTES
        if (old.isUnfinished && carried.length === 0) {
          const mayGrow = follow && old.log !== undefined && Date.now() - next!.noticedAt < HALF_LINE_MS
          return mayGrow ? "quiet" : end(old, false)
        }
        own.turn(carried)
        old.carried = NO_BYTES
        old.file.digest.dropHeld()
        entered = undefined
        given = NaN
        onUrgent()
        if (next!.wasTruncated) yield* old.file.close
        return "more"
      })

    const refill = Effect.gen(function* () {
      rest()
      yield* opening
      for (const own of follower?.earlier ?? []) {
        if (own.isClosed) yield* own.file.close
        else if (!isSettled && (yield* follower!.hasLate(own))) return take(own)
        else if (!own.isClosed && (isSettled || isOver(own, follower!.earlier))) return letGo(own)
      }
      if (follower) follower.earlier = follower.earlier.filter((own) => !own.isClosed)
      if (isSettled) {
        const own = newest()
        given = NaN
        if (own.isClosed) return yield* Effect.as(own.file.close, "ended" as const)
        return follower?.rotations.previous && entered === own ? letGo(own) : end(own, true)
      }
      const hadNext = follower?.next !== undefined
      if (yield* follower?.hasMore ?? only.file.hasMore) return take(newest())
      // The earlier files are read once more first, as what was written before the next one began comes before it.
      if (follower?.next) return hadNext ? yield* turn(follower) : "more"
      if (follower && checkpoint !== undefined) follower.acceptsGap = false
      isSettled = !follow
      return follow ? "quiet" : "settled"
    })

    return {
      source,
      refill,
      position: () => {
        rest()
        const open = [...(follower?.earlier.filter((own) => !own.isClosed) ?? []), newest()]
        const { input } = options
        return {
          input,
          files: open.map((own) => own.toSaved()),
          isFinished: newest().isClosed,
          rotations: follower?.rotations
        }
      },
      head: () => {
        rest()
        const { digest, head } = newest().file
        return { bytes: head, isAll: given === head.length, consumed: head.subarray(0, digest.bytes) }
      }
    }
  })

/** Feeds that share a source, one after another. Only the last can settle. */
export const inTurn = (feeds: ReadonlyArray<Feed>): Feed => {
  let at = 0
  const refill = Effect.gen(function* () {
    for (;;) {
      const found = yield* feeds[at]!.refill
      if (at === feeds.length - 1 || found === "more" || found === "quiet") return found
      if (found === "ended") at++
    }
  })
  return { source: feeds[0]!.source, refill }
}
