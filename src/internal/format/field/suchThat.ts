import type * as FastCheck from "effect/FastCheck"

const MOST_TRIES = 10_000

/** As `filter`, which would search for ever where nothing fits. */
export const suchThat = <A>(
  arbitrary: FastCheck.Arbitrary<A>,
  fits: (value: A) => boolean,
  wanted = "actions: none was found that the format can print"
): FastCheck.Arbitrary<A> => {
  let misses = 0
  return arbitrary.filter((sample) => {
    misses = fits(sample) ? 0 : misses + 1
    if (misses > MOST_TRIES) throw new Error(`Cannot generate ${wanted}`)
    return misses === 0
  })
}
