import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import { Effect, Sink as EffectSink, Stream } from "effect"
import { type Diagnostic, Field, Format, Job, Machine, Pipeline, Sink, Source } from "linemill"
import orderedSet from "linemill/pipelines/ordered-set"
import { expectTypeOf } from "vitest"
import { type Action, input, machine, type Output, type Reason, shop } from "./shop.ts"

type BadLine = Diagnostic.Malformed | Diagnostic.Rejected<Reason>

expectTypeOf(Source.file("day.txt").pipe(Pipeline.transform(shop))).toEqualTypeOf<
  Stream.Stream<Output, BadLine | PlatformError, FileSystem>
>()

const actions = Source.text("").pipe(Format.parse(input))
const outputs = actions.pipe(Machine.transform(machine))
expectTypeOf(actions).toEqualTypeOf<Stream.Stream<Action, Diagnostic.Malformed>>()
expectTypeOf(outputs).toEqualTypeOf<Stream.Stream<Output, BadLine>>()
// @ts-expect-error outputs are not the machine's actions
outputs.pipe(Machine.transform(machine))

expectTypeOf(Stream.catchTag(outputs, "Rejected", ({ reason }) => Stream.succeed(reason))).toEqualTypeOf<
  Stream.Stream<Output | Reason, Diagnostic.Malformed>
>()
Stream.catchTag(outputs, "InvalidField", ({ found }) => Stream.succeed(found satisfies string))
// @ts-expect-error a machine that never rejects adds no Rejected
Stream.catchTag(Pipeline.transform(orderedSet)(Source.text("")), "Rejected", () => Stream.empty)

// What the sinks for skipped lines need and raise joins the stream's type.
const skipping = Pipeline.transform(shop, { skip: { diagnostics: Sink.reports(), rejects: Sink.file("bad.txt") } })
expectTypeOf(skipping(Source.text(""))).toEqualTypeOf<Stream.Stream<Output, BadLine | PlatformError, FileSystem>>()

const format = Format.csv(Format.line("Total", { sum: Field.int() }))
const routed = Stream.run(outputs, Sink.route({ Total: Sink.file("totals.csv", { format }), End: EffectSink.count }))
expectTypeOf(routed).toEqualTypeOf<
  Effect.Effect<{ readonly Total: void; readonly End: number }, BadLine | PlatformError, FileSystem>
>()
// @ts-expect-error End has no sink
Stream.run(outputs, Sink.route({ Total: Sink.stdout() }))
// @ts-expect-error End's sink prints totals
Stream.run(outputs, Sink.route({ Total: Sink.stdout(), End: Sink.stdout({ format }) }))
// @ts-expect-error the format cannot print End
Stream.run(outputs, Sink.stdout({ format }))

const labelled = actions.pipe(
  Machine.transform(Machine.all({ whole: machine, ones: Machine.mapOutputs(machine, () => 1) }))
)
Stream.run(labelled, Sink.routeValues({ whole: Sink.stdout(), ones: EffectSink.sum }))
// @ts-expect-error only numbers can be summed
Stream.run(labelled, Sink.routeValues({ whole: EffectSink.sum, ones: EffectSink.sum }))

const job = Job.run(shop, { input: ["day.txt"] })
Effect.catchTag(job, "Refused", ({ message }) => Effect.succeed(message))
// @ts-expect-error it needs a FileSystem
void Effect.runPromise(job)

expectTypeOf(Pipeline.run(shop, { text: "" })).toEqualTypeOf<Promise<Array<Output>>>()
expectTypeOf(Pipeline.run(shop, { text: "" }, { output: "-" })).toEqualTypeOf<Promise<Job.Summary>>()
expectTypeOf(Pipeline.iterate(shop, process.stdin)).toEqualTypeOf<AsyncIterable<Output>>()
Pipeline.iterate(shop, { path: "day.txt" }, { onBadLine: (bad) => expectTypeOf(bad).toEqualTypeOf<BadLine>() })
// @ts-expect-error a bare string could be a path or a text
void Pipeline.run(shop, "day.txt")
