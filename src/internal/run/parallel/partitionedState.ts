/** The state of all partitions as that of one machine, so that a checkpoint does not depend on how many there are. */
import { encode } from "@msgpack/msgpack"
import * as Effect from "effect/Effect"
import * as Sorted from "../../collections/collection.ts"
import { compareNatural } from "../../collections/natural.ts"
import type { Entry } from "../../execute/StateStore.ts"
import { turn } from "../../io/turn.ts"
import type { Constants } from "../checkpoint/Constants.ts"
import type { StateHolder } from "../checkpoint/state.ts"
import { Kind } from "../checkpoint/tokens.ts"
import type { Peer, Pool } from "./pool.ts"
import type { Router } from "./Router.ts"
import { failures, PAGE, type Page, type PartitionRequest } from "./serve.ts"
import type { EntryCodec } from "./transfer.ts"

type PagePeer = Peer<PartitionRequest, Page>

function* inKeyOrder(all: ReadonlyArray<Iterator<Entry, void>>): Generator<Entry> {
  const heads = all.map((rest) => ({ rest, entry: rest.next().value })).filter(({ entry }) => entry)
  while (heads.length > 0) {
    const least = heads.reduce((a, b) => (compareNatural(a.entry![0], b.entry![0]) < 0 ? a : b))
    const entry = least.entry!
    // One ahead, so that every reply has been received by the time that the last entry is given.
    if (!(least.entry = least.rest.next().value)) heads.splice(heads.indexOf(least), 1)
    yield entry
  }
}

/** For a pump that is at rest. */
export const partitionedState = (
  pool: Pool,
  router: Router,
  partitionOf: (key: unknown) => number,
  codec: EntryCodec
): StateHolder => {
  const peers: ReadonlyArray<PagePeer> = pool.peers
  /** The pages that each partition has yet to give, up to an empty one. */
  const isOwing = peers.map(() => false)
  const pages = peers.map((): Array<Entry> => [])
  let constants: Constants | undefined

  const poll = (at: number): Page | undefined => {
    const page = peers[at]!.receive()
    if (page) isOwing[at] = (page.frames ?? page.saved) !== undefined
    if (page?.failure) throw new failures[page.failure.kind](page.failure.message)
    return page
  }

  const receive = (at: number): Page | undefined => {
    const page = poll(at)
    if (page === undefined) pool.wait()
    return page
  }

  const request = (at: number, own: PartitionRequest): void => {
    while (isOwing[at]) receive(at)
    peers[at]!.send(own)
    isOwing[at] = true
  }

  function* entriesOf(at: number, first: Page): Generator<Entry, void> {
    for (let page: Page | undefined = first; page?.frames || isOwing[at]; page = receive(at))
      if (page?.frames) yield* codec.decode(page.frames, undefined)
  }

  /** A first page may be long in coming, so the event loop has turns meanwhile. */
  const firstPages = (own: PartitionRequest): Effect.Effect<Array<Page>> =>
    Effect.gen(function* () {
      peers.forEach((_, at) => request(at, own))
      const firsts: Array<Page> = []
      for (let page; firsts.length < peers.length;) {
        if ((page = receive(firsts.length))) firsts.push(page)
        else yield* turn
      }
      return firsts
    })

  /** Pages pass through as they come. This thread makes one of its own whenever the others have none ready. */
  function* savedFrames(firsts: ReadonlyArray<Page>): Generator<Uint8Array, void> {
    const size = firsts.reduce((sum, page) => sum + page.size, 0)
    const clock = router.isTimed ? [[Kind.object, 2], "clock", router.clock, "states"] : []
    yield encode([...clock, [Kind.sortedMap, size], [Kind.forget]])
    while (isOwing.includes(true)) {
      let page: Page | undefined
      for (let at = peers.length - 1; at >= 0 && !page; at--) if (isOwing[at]) page = poll(at)
      if (page) yield* page.saved ?? []
      else pool.wait()
    }
  }

  const flush = (at: number): void =>
    request(at, { _tag: "Put", frames: codec.encode(pages[at]!.splice(0), constants), sample: constants?.sample })

  const put = (key: unknown, state: unknown): void => {
    const at = partitionOf(key)
    if (pages[at]!.push([key, state]) === PAGE) flush(at)
  }

  const withClock = (states: unknown): unknown => (router.isTimed ? { clock: router.clock, states } : states)

  const whole = Effect.map(firstPages({ _tag: "List" }), (firsts) =>
    withClock(Sorted.load(false, inKeyOrder(firsts.map((page, at) => entriesOf(at, page))), undefined))
  )

  return {
    whole,
    listed: whole,
    frames: Effect.map(firstPages({ _tag: "Save" }), savedFrames),
    expect: (own) => void (constants = own),
    sinks: [[router.isTimed ? ["states"] : [], put]],
    set: (state: any) =>
      Effect.gen(function* () {
        const states = router.isTimed ? state.states : state
        if (!Sorted.isMap(states)) throw new TypeError("the state of a keyed machine must be a SortedMap")
        if (router.isTimed) router.clock = state.clock
        for (const [key, own] of states as Iterable<Entry>) put(key, own)
        peers.forEach((_, at) => flush(at))
        for (let at = 0; at < peers.length; at++) while (!receive(at)) yield* turn
      })
  }
}
