/** Runs spark-submit. Its chatter goes to a log, so that stderr holds the same reports as in any other run. */
import * as childProcess from "node:child_process"
import * as fs from "node:fs"
import * as os from "node:os"
import * as Path from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import * as Effect from "effect/Effect"
import { Job } from "../index.ts"
import { attempt, ioError } from "../internal/io/errors.ts"

const TAIL_BYTES = 256 << 10

const notInstalled = (): Job.Refused =>
  new Job.Refused({
    message:
      "spark-submit is not on PATH or in $SPARK_HOME/bin. Install Java 17 and PySpark, with `pip install pyspark` or " +
      "`conda install -c conda-forge pyspark`. On one machine, `linemill run --jobs N` needs neither"
  })

const program = (): string => {
  const home = process.env["SPARK_HOME"]
  const own = home ? Path.join(home, "bin/spark-submit") : undefined
  return own !== undefined && fs.existsSync(own) ? own : "spark-submit"
}

/** The last line of the log that names an error, which in a chain of causes is the root. */
const lastComplaint = (log: number): string => {
  const tail = Buffer.alloc(TAIL_BYTES)
  const length = fs.readSync(log, tail, 0, TAIL_BYTES, Math.max(0, fs.fstatSync(log).size - TAIL_BYTES))
  const lines = tail.toString(undefined, 0, length).trimEnd().split("\n")
  return (
    lines.findLast((line) => /^(\S*|Caused by: \S*|Exception in .*)(Error|Exception): /.test(line)) ?? lines.at(-1)!
  )
}

/** Succeeds if the job has written `proof`. Only a failure keeps the log. */
export const submit = (args: ReadonlyArray<string>, proof: string): Effect.Effect<void, PlatformError | Job.Refused> =>
  Effect.gen(function* () {
    const path = Path.join(os.tmpdir(), `linemill-spark-${process.pid}-${Math.random().toString(36).slice(2)}.log`)
    let keepsLog = false
    const log = yield* Effect.acquireRelease(
      attempt("open", path, () => fs.openSync(path, "ax+", 0o600)),
      (fd) => Effect.sync(() => (fs.closeSync(fd), keepsLog || fs.rmSync(path, { force: true })))
    )
    const status = yield* Effect.async<number | string, PlatformError | Job.Refused>((resume) => {
      const child = childProcess.spawn(program(), args, { stdio: ["ignore", log, log] })
      const closed = new Promise((resolve) => child.on("close", resolve))
      child.on("error", (error: NodeJS.ErrnoException) =>
        resume(Effect.fail(error.code === "ENOENT" ? notInstalled() : ioError("spawn", program(), error)))
      )
      child.on("exit", (code, signal) => resume(Effect.succeed(code ?? signal!)))
      return Effect.promise(() => (child.kill(), closed))
    })
    if (status === 0 && fs.existsSync(proof)) return
    keepsLog = true
    const reason = status === 0 ? "it ended before the job did" : `it failed (${status}): ${lastComplaint(log).trim()}`
    return yield* ioError("spawn", "spark-submit", `${reason} (the log is ${path})`)
  }).pipe(Effect.scoped)
