/** A file's kinds of record, told apart by the keyword that one field holds. */
import * as Effect from "effect/Effect"
import { cached } from "../../internal/format/field/cached.ts"
import { lowerCase } from "../../internal/format/field/text.ts"
import { textAt } from "../../internal/text/bytes.ts"
import type { Read } from "../../internal/text/Text.ts"
import { namesKind } from "./names.ts"
import type { Input, Scan, Surveying } from "./survey.ts"

const MOST_KINDS = 40

/** What has been seen of some records. */
export interface Group {
  readonly count: number
  /** How many of them have a value in each field. */
  filled(): Map<string, number>
}

export class Kinds<G extends Group> {
  /** Without a tag there is one, under no keyword. */
  readonly groups = new Map<string | undefined, G>()
  /** Some record has a keyword that a format could not list. */
  isBroken = false
  readonly tag: string | undefined
  /** Takes the records that have no keyword. */
  readonly rest: G
  readonly of: Read<G>

  constructor(tag: string | undefined, make: () => G) {
    this.tag = tag
    this.rest = make()
    if (tag === undefined) this.groups.set(undefined, this.rest)
    const add = (keyword: string): G => {
      const isTaken = [...this.groups.keys()].some((own) => lowerCase(own ?? "") === lowerCase(keyword))
      this.isBroken ||=
        isTaken || this.groups.size === MOST_KINDS || !/^\p{L}([\p{L}\p{N}_.:/ -]{0,60}[\p{L}\p{N}])?$/u.test(keyword)
      return this.isBroken ? this.rest : this.groups.set(keyword, make()).get(keyword)!
    }
    this.of = cached(({ bytes }, start, end) => {
      const keyword = textAt(bytes, start, end)
      return this.groups.get(keyword) ?? (this.isBroken ? this.rest : add(keyword))
    }, 8)
  }

  /** Whether a kind always has a field that another never has, in at least `least` records of each. */
  differ(least: number): boolean {
    const all = [...this.groups.values()].filter(({ count }) => count >= least)
    const filled = all.map((group) => group.filled())
    const lacks = (name: string): boolean => filled.some((own) => !own.get(name))
    return !this.isBroken && all.some(({ count }, i) => [...filled[i]!].some(([name, n]) => n === count && lacks(name)))
  }
}

/** Surveys the file by kind if the sample's records differ by a tag, and the whole file bears that out. */
export const surveyKinds = <S extends { readonly kinds: Kinds<Group> }>(
  { scanFile, scanSample }: Input,
  least: number,
  survey: (tag: string | undefined, scan: Scan) => Surveying<S>
): Surveying<S> =>
  Effect.gen(function* () {
    const { kinds } = yield* survey(undefined, scanSample)
    for (const [name, count] of kinds.rest.filled()) {
      if (!namesKind(name) || count < kinds.rest.count || !(yield* survey(name, scanSample)).kinds.differ(least))
        continue
      const whole = yield* survey(name, scanFile)
      if (!whole.kinds.isBroken) return whole
      break
    }
    return yield* survey(undefined, scanFile)
  })
