/** `linemill new`. */
import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { Job } from "../index.ts"
import { exitCodes } from "./exit.ts"
import { show } from "./terminal.ts"

const source = (name: string): string => `import { Field, Format, Machine, Pipeline, SortedMap } from "linemill"

const item = Field.word({ foldCase: true })
const amount = Field.int({ min: 1, max: 1_000_000 })

// Lines such as "add apple 5" and "take apple 2".
const input = Format.oneOf(
  Format.line("Add", "add", { item, amount }),
  Format.line("Take", "take", { item, amount })
)

// Each handler returns the next state, and never changes the one it was given.
const machine = Machine.make(input, {
  initial: SortedMap.empty<string, number>(),
  on: {
    Add: (stock, { item, amount }) => Machine.next(SortedMap.update(stock, item, (held = 0) => held + amount)),

    Take: (stock, { item, amount }) => {
      const held = SortedMap.get(stock, item) ?? 0
      if (amount > held) return Machine.reject({ _tag: "OutOfStock", item, held })
      return Machine.emit(SortedMap.set(stock, item, held - amount), \`\${item}: \${held - amount} left\`)
    }
  }
})

export default Pipeline.make({ name: ${JSON.stringify(name)}, input, machine })
`

const cases = {
  "sample.in": "add apple 5\nadd pear 1\ntake apple 2\ntake pear 1\n",
  "sample.out": "apple: 3 left\npear: 0 left\n",
  "out-of-stock.in": "add apple 1\ntake apple 2\n",
  "out-of-stock.out": "",
  "out-of-stock.err": [
    'error: rejected as OutOfStock (item: "apple", held: 1)',
    "  --> out-of-stock.in:2:1",
    "   |",
    " 2 | take apple 2",
    "   | ^^^^^^^^^^^^\n"
  ].join("\n")
}

export const checkName = (given: string): Effect.Effect<string, Job.Refused> => {
  const name = given.replace(/^\.\//, "").replace(/\.ts$/, "")
  return /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*$/u.test(name)
    ? Effect.succeed(name)
    : new Job.Refused({ message: `a name is letters, digits, "-", "_" and ".", found ${JSON.stringify(given)}` })
}

export const checkUnused = (path: string): Effect.Effect<void, PlatformError | Job.Refused, FileSystem> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem
    const isLink = yield* Effect.isSuccess(fs.readLink(path))
    if (isLink || (yield* fs.exists(path))) return yield* new Job.Refused({ message: `${path} already exists` })
  })

export const scaffold = (given: string): Effect.Effect<number, PlatformError | Job.Refused, FileSystem> =>
  Effect.gen(function* () {
    const fs = yield* FileSystem
    const name = yield* checkName(given)
    const [file, folder] = [`${name}.ts`, Path.join("fixtures", name)]
    yield* Effect.forEach([file, folder], checkUnused)
    yield* fs.makeDirectory(folder, { recursive: true })
    yield* fs.writeFileString(file, source(name), { flag: "wx" })
    for (const [own, text] of Object.entries(cases))
      yield* fs.writeFileString(Path.join(folder, own), text, { flag: "wx" })
    yield* show(
      `Wrote ${file} and ${folder}/. Try:\n  linemill run ./${file} ${folder}/sample.in\n  linemill test ./${file} ${folder}\n`
    )
    return exitCodes.done
  })
