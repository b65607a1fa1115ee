/** Where the states of keyed machines lie within a composed state, so that a driver can hold each in a KeyTable. */
import { type AnyMachine, keyedOf } from "./types.ts"

/** The state, with the part of each keyed machine in it converted. */
type MapParts = (state: any, convert: (part: any) => unknown) => unknown

/** By step, since a copy of a machine with any other step may look into its state. */
const composed = new WeakMap<object, MapParts>()

export const mapKeyedParts = (machine: AnyMachine, state: unknown, convert: (part: any) => unknown): unknown => {
  if (keyedOf(machine)) return convert(state)
  const mapParts = composed.get(machine.step)
  return mapParts ? mapParts(state, convert) : state
}

/** Declares that the machine's step hands those parts to their own machines, and never looks into them. */
export const withKeyedParts = (machine: AnyMachine, mapParts: MapParts): AnyMachine => {
  composed.set(machine.step, mapParts)
  return machine
}
