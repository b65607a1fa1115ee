import visits from "../../pipelines/visits.ts"
import type { Machine, SortedMap } from "../index.ts"

type State = Machine.State<typeof visits.machine>

/** It also had a queue of the visits' ends, which follows from them. */
interface Version1 {
  readonly clock: number
  readonly open: SortedMap.SortedMap<string, Machine.Output<typeof visits.machine>>
}

export default { ...visits, upgrade: { 1: ({ clock, open }: Version1): State => ({ clock, states: open }) } }
