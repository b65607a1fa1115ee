// Feeds sushi's answers to a second machine, and runs a third beside them, all in one pass over the input.
import { Machine, Pipeline, SortedMap } from "linemill"
import sushi from "linemill/pipelines/sushi"

const day = `7
0 3 2 toro uni
0 5 1 toro
1 toro
1 toro
1 ebi
1 uni
2 3
`

// sushi answers each plate with the seat that took it, or -1.
const taken = Machine.filterOutputs(sushi.machine, (seat) => seat !== -1)

/** @type {SortedMap.SortedMap<number, number>} */
const noPlates = SortedMap.empty()

const bills = Machine.andThen(
  taken,
  Machine.fromStep({
    initial: noPlates,
    step: (plates, seat) => Machine.next(SortedMap.update(plates, seat, (count = 0) => count + 1)),
    finish: (plates) => [...plates].map(([seat, count]) => `seat ${seat} ate ${count}`)
  })
)

const kitchen = Machine.make(sushi.input, {
  initial: 0,
  on: { Sit: Machine.next, Plate: (served) => Machine.next(served + 1), Pay: Machine.next },
  finish: (served) => [`${served} plates served`]
})

const report = Pipeline.make({ name: "report", input: sushi.input, machine: Machine.all({ bills, kitchen }) })

for (const { _tag, value } of await Pipeline.run(report, { text: day })) console.log(`${_tag}: ${value}`)
