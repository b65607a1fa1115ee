// A bundled keyed machine beside another and before a third, which pass its outputs through unchanged.
import { Machine, Pipeline } from "linemill"
import stationStats from "linemill/pipelines/station-stats"

const count = Machine.fromStep({ initial: 0, step: (lines) => Machine.next(lines + 1) })
const unlabel = Machine.fromStep({ initial: 0, step: (state, { value }) => Machine.emit(state, value) })
const machine = Machine.andThen(Machine.all({ stats: stationStats.machine, count }), unlabel)

export default Pipeline.make({ name: "composed", input: stationStats.input, machine })
