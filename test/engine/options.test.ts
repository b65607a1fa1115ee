// A file is loaded without checking its types, so an option that would do nothing must throw.
import { expect, it } from "@effect/vitest"
import { Effect, Sink, Stream } from "effect"
import { Explain, Field, Format, Job, Machine, Pipeline } from "linemill"
import sushi from "linemill/pipelines/sushi"
import { fixtures } from "linemill/testing"

const text = { text: "0" }
const diagnostics = Sink.drain

const settle = (effect: Effect.Effect<unknown, unknown, any>) => Effect.runPromise(effect as Effect.Effect<unknown>)

const ways: Record<string, (options: any) => unknown> = {
  "Job.run": (options) => Job.run(sushi, { input: [], ...options }),
  "Pipeline.run": (options) => Pipeline.run(sushi, text, options),
  "Pipeline.iterate": (options) => Pipeline.iterate(sushi, text, options),
  "Pipeline.transform": (options) => Pipeline.transform(sushi, options)(Stream.empty),
  "Pipeline.render": (options) => Pipeline.render(sushi, options)(Stream.empty),
  "Format.parse": (options) => Format.parse(sushi.input, options)(Stream.empty),
  "Machine.transform": (options) => Machine.transform(sushi.machine, options)(Stream.empty),
  "Explain.trace": (options) => settle(Stream.runDrain(Explain.trace(sushi, options))),
  "Explain.diff": (options) => settle(Stream.runDrain(Explain.diff(sushi, sushi, options))),
  "Explain.shrink": (options) => settle(Explain.shrink(sushi, options)),
  fixtures: (options) => fixtures(sushi, "fixtures/sushi", options)
}

it.each<[string, object, string]>([
  ["Job.run", { onBadLine: () => {} }, 'Did you mean "onBadLines"?'],
  ["Job.run", { input: undefined }, "needs `input`"],
  ["Pipeline.run", { output: "-", rejects: "lost.txt" }, "`rejects` needs `onBadLine`"],
  ["Pipeline.run", { onBadLines: () => {} }, 'Did you mean "onBadLine"?'],
  ["Pipeline.run", { rejects: "lost.txt", onBadLine: () => {} }, "`rejects` of Pipeline.run needs `output`"],
  ["Pipeline.run", { checkpoint: "lost.saved" }, "`checkpoint` of Pipeline.run needs `output`"],
  ["Pipeline.iterate", { output: "lost.txt" }, 'no option "output"'],
  ["Pipeline.transform", { param: {} }, 'Did you mean "params"?'],
  ["Pipeline.transform", { skip: true }, "`skip` of Pipeline.transform takes its options as an object"],
  ["Pipeline.render", { skip: { diagnostics, reject: diagnostics } }, 'Did you mean "rejects"?'],
  ["Format.parse", { encodng: "latin1" }, 'Did you mean "encoding"?'],
  ["Format.parse", { skip: {} }, "needs `diagnostics`"],
  ["Machine.transform", { skip: { diagnostics, rejects: diagnostics } }, 'no option "rejects"'],
  ["Explain.trace", { lines: { form: 1 } }, 'no option "form"'],
  ["Explain.diff", { newParam: {} }, 'Did you mean "newParams"?'],
  ["Explain.shrink", { againts: sushi }, 'Did you mean "against"?'],
  ["fixtures", { updat: true }, 'Did you mean "update"?']
])("%s refuses what it would pass over: %#", (name, options, message) =>
  expect(async () => ways[name]!(options)).rejects.toThrow(message)
)

it.each<any>([{ text: "0", encoding: "latin1" }, { file: "day.txt" }, { text: Buffer.from("0") }, "day.txt"])(
  "%o is no input",
  (input) => expect(Pipeline.run(sushi, input)).rejects.toThrow("an input is { path }, { text } or a stream")
)

it.each<[() => unknown, string]>([
  [() => (Format.line as any)("A", { n: Field.int() }, { separator: "," }), "Format.line has no options"],
  [() => (Format.line as any)("A", "a", { n: Field.int() }, { separator: "," }), "Format.line has no options"],
  [() => Machine.fromStep({ key: undefined, time: "at", initial: 0, step: Machine.next } as any), 'no option "time"'],
  [() => Pipeline.make({ ...sushi, name: undefined as any }), "needs a name"]
])("a constructor refuses what it would pass over: %#", (make, message) => expect(make).toThrow(message))
