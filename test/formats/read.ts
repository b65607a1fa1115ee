// Reads bytes with the driver alone, so that a test can say where the chunks fall and see all that comes out.
import { Either } from "effect"
import { Diagnostic, Format } from "linemill"
import { Values } from "../../src/internal/execute/collector.ts"
import { Driver } from "../../src/internal/execute/Driver.ts"
import { diagnosticsOf } from "../../src/internal/execute/Executor.ts"
import type { ReadOptions } from "../../src/internal/read/TextSource.ts"
import { identity } from "../../src/internal/machine/make.ts"

type AnyFormat = Format.Format<unknown>

export interface Reading {
  actions: Array<any>
  /** The skipped lines, and then any that stopped the run. */
  diagnostics: Array<any>
  rejects: Buffer
  stopped: boolean
}

/** A reader under the skip policy, for any number of inputs. `cuts` are the offsets at which chunks end. */
export const reader = (format: AnyFormat, options: ReadOptions = {}) => {
  const driver = new Driver(format.document, identity, new Values(), { ...options, skip: true, keepRejects: true })
  return (input: string | Uint8Array, cuts: ReadonlyArray<number> = []): Reading => {
    const bytes = Buffer.from(input)
    const reading: Reading = { actions: [], diagnostics: [], rejects: Buffer.alloc(0), stopped: false }
    const rejects: Array<Uint8Array> = []
    const chunks = [0, ...cuts].map((start, index) => bytes.subarray(start, cuts[index]))
    driver.source.open("input")
    try {
      for (const batches of [...chunks.map((chunk) => driver.feed(chunk)), driver.close()]) {
        for (const batch of batches) {
          reading.actions.push(...batch.output)
          reading.diagnostics.push(...diagnosticsOf(batch.badLines))
          rejects.push(...batch.badLines.map(({ bytes }) => bytes))
        }
      }
    } catch (error) {
      if (!Diagnostic.isDiagnostic(error)) throw error
      reading.diagnostics.push(Object.assign({}, error, { message: error.message }))
      reading.stopped = true
    }
    return { ...reading, rejects: Buffer.concat(rejects) }
  }
}

export const read = (format: AnyFormat, input: string | Uint8Array, options?: ReadOptions) =>
  reader(format, options)(input)

/** The actions of a text that must be good. */
export const parse = <A>(format: Format.Format<A>, text: string) =>
  Either.getOrThrowWith(Format.fromText(format, text), (error) => error)

/** The first diagnostic of a text that must be bad. */
export const fault = (format: AnyFormat, text: string) =>
  Either.getOrThrowWith(Either.flip(Format.fromText(format, text)), (all) => new Error(`${all.length} good actions`))

/** Each diagnostic as `Tag line:column`. */
export const places = ({ diagnostics }: Reading) =>
  diagnostics.map(({ _tag, column, line }) => `${_tag} ${line}:${column}`)
