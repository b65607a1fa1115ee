// A bundled pipeline through the Promise API. Usage: promise.mjs <pipeline> <file>
import { Pipeline } from "linemill"

const [name, path] = process.argv.slice(2)
const { default: pipeline } = await import(`linemill/pipelines/${name}`)

await Pipeline.run(pipeline, { path }, { output: "-" })
