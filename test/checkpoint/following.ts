// Follows a log in this process. A script blocks it, so all that one script does falls between two looks.
import { execFileSync } from "node:child_process"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import { Cause, Effect, Exit, Fiber } from "effect"
import { Field, Format, Job, Machine, Pipeline } from "linemill"
import { expect, onTestFinished, vi } from "vitest"
import { folder, until } from "../support.ts"
import { read } from "./support.ts"

/** Prints the values of each record. */
export const echoing = (input: Format.Format<any>): Pipeline.Any => {
  const step = (state: number, { _tag, ...values }: any) => Machine.emit(state + 1, Object.values(values).join("|"))
  return Pipeline.make({ name: "echo", version: 1, input, machine: Machine.fromStep({ initial: 0, step }) })
}

export const words = echoing(Format.line("Word", { word: Field.word() }))

/** Makes the clock read so many milliseconds more, for the rest of the test. */
export const skipTime = (millis: number) => {
  const now = vi.isMockFunction(Date.now) ? vi.mocked(Date.now).getMockImplementation()! : Date.now
  const spy = vi.spyOn(Date, "now").mockImplementation(() => now() + millis)
  onTestFinished(() => spy.mockRestore())
}

const isBehind = (found: string, expected: string) => found.length < expected.length && expected.startsWith(found)

/** `script` can use `add WORD…`, and `rotate`, which has logrotate follow `rules`. */
export const logIn = (text: string | Uint8Array | undefined, rules = "create", pipeline = words) => {
  const cwd = folder(text === undefined ? {} : { "app.log": text })
  const at = (name: string) => join(cwd, name)
  const config = folder()
  writeFileSync(join(config, "rules"), `${at("app.log")} {\nrotate 99\nmissingok\n${rules.replaceAll(", ", "\n")}\n}\n`)
  // A date stands in for logrotate's own, which changes too slowly.
  const rotate = `echo >> ${config}/days; sed "s/DAY/$((20260100 + $(wc -l < ${config}/days)))/" ${config}/rules > ${config}/today
    chmod 644 ${config}/today; PATH=$PATH:/usr/sbin logrotate -f -s ${config}/state ${config}/today; sleep 0.01`
  const prelude = `set -e; add() { printf "%s\\n" "$@" >> app.log; }; rotate() { ${rotate}; }\n`
  const script = (text: string) => void execFileSync("bash", ["-c", prelude + text], { cwd })
  const output = () => (read(cwd, "out") ?? "").replaceAll("\n", " ").trim()
  const job = (options: Partial<Job.Options>) =>
    Job.run(pipeline, { input: [at("app.log")], output: at("out"), checkpoint: at("saved"), ...options }).pipe(
      Effect.provide(NodeFileSystem.layer)
    )
  const messageOf = (cause: Cause.Cause<unknown>) => {
    const { line, message, source } = Cause.squash(cause) as any
    return `${line ? `${source}:${line}: ` : ""}${message}`.replaceAll(`${cwd}/`, "")
  }

  const follow = (options: Partial<Job.Options> = {}) => {
    const fiber = Effect.runFork(job({ follow: true, ...options }))
    let failure: string | undefined
    fiber.addObserver((exit) => (failure = Exit.isFailure(exit) ? messageOf(exit.cause) : "ended"))
    const stop = () => Effect.runPromise(Effect.asVoid(Fiber.interrupt(fiber)))
    onTestFinished(stop)
    const run = {
      stop,
      failure: () => failure,
      /** Waits for as much output as it is given, and compares. */
      sees: async (expected: string) => {
        await until(() => (existsSync(at("out")) && !isBehind(output(), expected)) || failure !== undefined)
        expect(failure).toBeUndefined()
        expect(output()).toBe(expected)
        return run
      },
      fails: async () => (await until(() => failure !== undefined), failure),
      /** Leaves the checkpoint as `kill -9` would. */
      kill: async () => {
        await until(() => existsSync(at("saved")))
        const saved = readFileSync(at("saved"))
        await stop()
        writeFileSync(at("saved"), saved)
      }
    }
    return run
  }

  /** Runs to the end, and gives the output or the failure. */
  const finish = async (options: Partial<Job.Options> = {}) =>
    Exit.match(await Effect.runPromiseExit(job(options)), { onSuccess: output, onFailure: messageOf })

  return { cwd, at, prelude, script, output, follow, finish }
}

export const SEVERAL_POLLS = 250

/** As logrotate is set up. */
export const styles = [
  "create",
  "nocreate",
  "create, compress",
  "create, compress, delaycompress",
  "create, dateext, dateformat -DAY",
  "create, compress, dateext, dateformat -DAY",
  "copytruncate",
  "copytruncate, compress",
  "copytruncate, compress, delaycompress",
  "copytruncate, dateext, dateformat -DAY"
]
