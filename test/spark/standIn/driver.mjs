// Does what driver.py has Spark do, in memory, so that the stages can be tested quickly and without Spark.
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"

const joined = (frames) => Buffer.concat([...frames.map(({ bytes }) => bytes), Buffer.alloc(12)])

export function* framesOf(all) {
  for (let rest = all; rest.length > 12;) {
    const [partition, keyLength, length] = [0, 4, 8].map((at) => rest.readUInt32BE(at))
    const end = 12 + keyLength + length
    const [key, payload] = [rest.subarray(12, 12 + keyLength), rest.subarray(12 + keyLength, end)]
    yield { partition, key, payload, bytes: rest.subarray(0, end) }
    rest = rest.subarray(end)
  }
}

/** `task` takes a stage's name and its input, and gives its output. */
export const drive = async (folder, first, partitions, task) => {
  const through = async (stage, shares) => {
    const outputs = []
    for (const share of shares) outputs.push([...framesOf(await task(stage, joined(share)))])
    return outputs.flat()
  }
  const run = async (tasks, stage, ...later) => {
    let frames = await through(
      stage,
      tasks.map((own) => [own])
    )
    for (const next of later) {
      // Reversed, as a shuffle keeps no order.
      const sorted = frames.toReversed().sort((a, b) => a.key.compare(b.key))
      const share = (_, index) => sorted.filter(({ partition }) => partition === index)
      frames = await through(next, Array.from({ length: partitions }, share))
    }
    return frames
  }
  const given = [...framesOf(readFileSync(join(folder, "tasks")))]
  const splits = first === "survey" ? await run(given, "survey", "split") : given
  writeFileSync(join(folder, "manifest"), joined(await run(splits, "scan", "step", "merge")))
}
