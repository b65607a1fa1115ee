/**
 * Sums with no rounding at all, so they depend neither on the order of their terms nor on how jobs divide them. A sum
 * of safe integers is a plain number for as long as it is safe itself.
 */
export type Sum = number | Wide

/** Its value is `high + low + rest / 2^1074`. */
interface Wide {
  readonly high: number
  readonly low: number
  readonly rest: bigint
  /** Every term was a safe integer. */
  readonly isWhole: boolean
}

/** Every finite number is a whole multiple of 2^-1074. */
const SCALE = 1074n

const bits = new DataView(new ArrayBuffer(8))

const scaled = (value: number): bigint => {
  bits.setFloat64(0, Math.abs(value))
  const raw = bits.getBigUint64(0)
  const exponent = raw >> 52n
  const size = exponent === 0n ? raw : (BigInt.asUintN(52, raw) | (1n << 52n)) << (exponent - 1n)
  return value < 0 ? -size : size
}

/** The nearest number. */
const unscaled = (value: bigint): number => {
  const size = value < 0n ? -value : value
  const shift = BigInt(Math.max(0, size.toString(16).length * 4 - 64))
  // The last bit stands for all that are dropped, so that they still break a tie.
  const top = Number((size >> shift) | BigInt((size >> shift) << shift !== size))
  const half = Number(shift - SCALE) / 2
  return Math.sign(Number(value)) * top * 2 ** Math.floor(half) * 2 ** Math.ceil(half)
}

/** What `a + b` lost in being rounded to `sum`, after Knuth. */
const lost = (a: number, b: number, sum: number): number => a - (sum - (sum - a)) + (b - (sum - a))

const widened = (sum: Sum): Wide => (typeof sum === "number" ? { high: sum, low: 0, rest: 0n, isWhole: true } : sum)

const plusWide = (sum: Wide, term: number, isWhole: boolean): Wide => {
  const high = sum.high + term
  if (!Number.isFinite(high)) return { high, low: 0, rest: 0n, isWhole: false }
  const error = lost(sum.high, term, high)
  const low = sum.low + error
  const tiny = lost(sum.low, error, low)
  return { high, low, rest: tiny === 0 ? sum.rest : sum.rest + scaled(tiny), isWhole: isWhole && sum.isWhole }
}

const plusOther = (sum: Sum, term: unknown): Wide => {
  if (typeof term === "number") return plusWide(widened(sum), term, Number.isSafeInteger(term))
  throw new TypeError(
    `a sum takes numbers, not a ${typeof term}${typeof term === "bigint" ? ": use Aggregate.bigSum" : ""}`
  )
}

export const plus = (sum: Sum, term: number): Sum =>
  typeof sum === "number" && Number.isSafeInteger(term) && Number.isSafeInteger(sum + term)
    ? sum + term
    : plusOther(sum, term)

export const joinSums = (a: Sum, b: Sum): Sum => {
  if (typeof b === "number") return plus(a, b)
  const sum = plusWide(plusWide(widened(a), b.high, b.isWhole), b.low, true)
  return { ...sum, rest: sum.rest + b.rest }
}

export const sumOfInteger = (value: bigint): Sum =>
  Number.isSafeInteger(Number(value)) ? Number(value) : { high: 0, low: 0, rest: value << SCALE, isWhole: true }

const exactly = ({ high, low, rest }: Wide): bigint => scaled(high) + scaled(low) + rest

const nearest = (sum: Sum): number => {
  if (typeof sum === "number") return sum
  return sum.rest === 0n || !Number.isFinite(sum.high) ? sum.high + sum.low : unscaled(exactly(sum))
}

/** A sum of integers is never rounded. */
export const total = (sum: Sum): number => {
  const value = nearest(sum)
  if (typeof sum === "number" || !sum.isWhole || Number.isSafeInteger(value)) return value
  throw new RangeError(`the sum ${exactly(sum) >> SCALE} is too large for a number: use Aggregate.bigSum`)
}

export const quotient = (sum: Sum, count: number): number => nearest(sum) / count

/** The nearest integer, and the greater at a tie: the floor of the quotient plus a half. */
export const roundedQuotient = (sum: Sum, count: number): number => {
  if (typeof sum !== "number" && !Number.isFinite(sum.high)) return sum.high
  const scale = typeof sum === "number" ? 0n : SCALE
  const divisor = BigInt(count) << scale
  const [above, below] = [2n * (typeof sum === "number" ? BigInt(sum) : exactly(sum)) + divisor, 2n * divisor]
  return Number(above / below - (above % below < 0n ? 1n : 0n))
}
