/** What an aggregate is, and how several make one. */
import { Code, quote } from "../../text/generate.ts"
import { onView } from "../guard.ts"
import { selection } from "../select.ts"
import type { Selector } from "../tree.ts"

/** A pure fold of actions `A`, through states `S`, to a result `R`. */
export interface Aggregate<in A, out R, S = any> {
  readonly initial: S
  readonly add: (state: S, action: A) => S
  /** Present if two partial results join into exactly what one pass would give. Jobs can then divide the input. */
  readonly combine?: ((earlier: S, later: S) => S) | undefined
  readonly result: (state: S) => R
}

export type AnyAggregate = Aggregate<any, any>

/** What a built-in aggregate reads, and what it keeps of that. Two that agree in both can share a state. */
const origins = new WeakMap<AnyAggregate, { readonly of: Selector; readonly keeps: unknown }>()

/** Those whose functions are all ours, and so are known to be pure. */
const builtIn = new WeakSet<AnyAggregate>()

export const selectorOf = (aggregate: AnyAggregate): Selector | undefined => origins.get(aggregate)?.of

/** `update` is `add` for a state that it may change in place, as any that `copy` or `update` itself has given. */
export interface InPlace<S = any> {
  readonly update: (state: S, action: any) => S
  readonly copy: (state: S) => S
}

const inPlaces = new WeakMap<AnyAggregate, InPlace>()

export const same = <A>(value: A): A => value

export const inPlaceOf = (aggregate: AnyAggregate): InPlace =>
  inPlaces.get(aggregate) ?? { update: aggregate.add, copy: same }

const fromInPlace = (rest: Omit<AnyAggregate, "add">, { copy, update }: InPlace): AnyAggregate => {
  const code = new Code()
  const body = `return ${code.bind(update)}(${code.bind(copy)}(state), action)`
  const aggregate = { ...rest, add: copy === same ? update : code.build<AnyAggregate["add"]>("state, action", body) }
  inPlaces.set(aggregate, { copy, update })
  return aggregate
}

/** With a `copy`, `add` may change its state in place. */
type OverValues<S> = Omit<Aggregate<unknown, unknown, S>, "add"> & {
  readonly add: (state: S, value: any, action: any) => S
  readonly copy?: (state: S) => S
}

/** The aggregate of one value of each action. It passes over the actions in which that is absent. */
export const over = <S>(of: Selector | undefined, { add, copy = same, ...rest }: OverValues<S>): AnyAggregate => {
  const code = new Code()
  const value = of === undefined ? "action" : selection(of, code)
  const update = code.build<AnyAggregate["add"]>(
    "state, action",
    `const value = ${value}
    return value === undefined || value === null ? state : ${code.bind(add)}(state, value, action)`
  )
  const aggregate = fromInPlace(rest, { copy, update })
  builtIn.add(aggregate)
  if (of !== undefined) origins.set(aggregate, { of, keeps: add })
  return aggregate
}

/** In a literal, only a computed `__proto__` is a property. */
export const property = (name: string): string => (name === "__proto__" ? `[${quote(name)}]` : quote(name))

/** Generated, so that each part is inlined. */
export const struct = (aggregates: Readonly<Record<string, AnyAggregate>>): AnyAggregate => {
  const parts = Object.entries(aggregates)
  for (const [name, part] of parts)
    if (typeof part?.add !== "function" || typeof part.result !== "function")
      throw new TypeError(`${name} must be an aggregate, such as Aggregate.count() or { initial, add, result }`)
  const homeOf = (part: AnyAggregate): string => {
    const origin = origins.get(part)
    const isTwin = (other: AnyAggregate): boolean =>
      other === part ||
      (origin !== undefined && origins.get(other)?.of === origin.of && origins.get(other)?.keeps === origin.keeps)
    return parts.find(([, other]) => isTwin(other))![0]
  }
  const kept = parts.filter(([name, part]) => homeOf(part) === name)
  const literal = <F>(
    some: typeof parts,
    method: (part: AnyAggregate) => unknown,
    parameters: string,
    given: (at: string) => string
  ): F => {
    const code = new Code()
    const values = some.map(
      ([name, part]) => `${property(name)}: ${code.bind(method(part))}(${given(`[${quote(homeOf(part))}]`)})`
    )
    return code.build(parameters, `return { ${values.join(", ")} }`)
  }
  const inState = (at: string): string => `state${at}`
  const code = new Code()
  const updates = kept.map(([name, part]) => {
    const own = `state[${quote(name)}]`
    return `${own} = ${code.bind(inPlaceOf(part).update)}(${own}, action)\n`
  })
  const whole = fromInPlace(
    {
      initial: Object.fromEntries(kept.map(([name, { initial }]) => [name, initial])),
      combine: kept.every(([, { combine }]) => combine)
        ? literal(
            kept,
            (part) => part.combine,
            "a, b",
            (at) => `a${at}, b${at}`
          )
        : undefined,
      result: literal(parts, (part) => part.result, "state", inState)
    },
    {
      copy: literal(kept, (part) => inPlaceOf(part).copy, "state", inState),
      update: code.build("state, action", `${updates.join("")}return state`)
    }
  )
  if (parts.every(([, part]) => builtIn.has(part))) builtIn.add(whole)
  return whole
}

/** For partial results that are combined more than once, so that a change in place would count them again. */
export const guardingCombine = (aggregate: AnyAggregate): AnyAggregate => {
  const combine = aggregate?.combine
  if (combine === undefined || builtIn.has(aggregate)) return aggregate
  const both = ([earlier, later]: Array<unknown>): unknown => combine(earlier, later)
  return { ...aggregate, combine: (...parts) => (onView(both, parts), both(parts)) }
}

/** Any aggregate as one that combines: if need be, it keeps the actions until its result is asked for. */
export const combinable = (aggregate: AnyAggregate): AnyAggregate => {
  if (aggregate.combine) return aggregate
  type Rope = undefined | readonly [action: unknown] | readonly [earlier: Rope, later: Rope]
  return {
    initial: undefined,
    add: (rope: Rope, action): Rope => [rope, [action]],
    combine: (earlier: Rope, later: Rope): Rope => [earlier, later],
    result: (rope: Rope) => {
      let state = aggregate.initial
      for (const left = [rope]; left.length > 0;) {
        const next = left.pop()
        if (next?.length === 1) state = aggregate.add(state, next[0])
        else if (next) left.push(next[1], next[0])
      }
      return aggregate.result(state)
    }
  }
}
