// A core pipeline through the AsyncIterable API. Usage: iterate.mjs <pipeline> <file>
import { Pipeline } from "linemill"
import { flush, print } from "../peers/lines.mjs"

const [name, path] = process.argv.slice(2)
const { default: pipeline } = await import(`linemill/pipelines/${name}`)

for await (const output of Pipeline.iterate(pipeline, { path })) {
  print(Array.isArray(output) ? output.join(" ") : output)
}
flush()
