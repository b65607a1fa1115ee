/**
 * For a value that many records or keys are given, such as a default or a table's row: one that became a state could
 * otherwise be changed for them all.
 */
export const frozen = <T>(value: T): T => {
  const isPlain = Array.isArray(value) || (value instanceof Object && Object.getPrototypeOf(value) === Object.prototype)
  if (isPlain && !Object.isFrozen(value)) Object.values(Object.freeze(value) as object).forEach(frozen)
  return value
}
