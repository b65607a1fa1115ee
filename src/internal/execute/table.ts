/** A table is what a machine makes of its rows. */
import * as Sorted from "../collections/collection.ts"
import { fromStep } from "../machine/make.ts"
import { selecting } from "../machine/select.ts"
import { next, reject } from "../machine/step.ts"
import type { AnyMachine, Selector } from "../machine/tree.ts"
import { frozen } from "../text/frozen.ts"

/** Its state is the rows by their keys. */
export const tableMachine = (selector: Selector): AnyMachine => {
  const keyOf = selecting(selector)
  return fromStep({
    initial: Sorted.load(false, [], undefined),
    step: (rows, row) => {
      const key = keyOf(row)
      return Sorted.has(rows, key) ? reject({ _tag: "RepeatedKey", key }) : next(Sorted.set(rows, key, frozen(row)))
    }
  })
}
