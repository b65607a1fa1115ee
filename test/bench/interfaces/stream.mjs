// A bundled pipeline through the Stream API. Usage: stream.mjs <pipeline> <file>
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Pipeline, Sink, Source } from "linemill"

const [name, path] = process.argv.slice(2)
const { default: pipeline } = await import(`linemill/pipelines/${name}`)

await Source.file(path).pipe(
  Pipeline.transform(pipeline),
  Stream.run(Sink.stdout({ format: pipeline.output })),
  Effect.provide(NodeFileSystem.layer),
  Effect.runPromise
)
