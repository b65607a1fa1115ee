// Turns the description of an input, `{ pipeline, lines, shape?, gzip? }`, into a cached file.
import { spawn } from "node:child_process"
import { createHash } from "node:crypto"
import { once } from "node:events"
import { createWriteStream, existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { pipeline as pipe } from "node:stream/promises"
import { createGzip } from "node:zlib"

const generators = join(import.meta.dirname, "workloads")

// The folder is named after the generators' source, so that an edit to them is never timed on stale files.
const version = createHash("sha1")
for (const file of readdirSync(generators).sort()) version.update(readFileSync(join(generators, file)))
const cache = join(tmpdir(), "linemill-bench", version.digest("hex").slice(0, 8))

/** The same for inputs that hold the same text, compressed or not. */
export const contentName = ({ pipeline, lines, shape = "usual" }) => `${pipeline}-${shape}-${lines}`

export const inputFile = async (input, scale) => {
  const { pipeline, shape = "usual", gzip } = input
  const lines = Math.ceil(input.lines * scale)
  const path = join(cache, `${contentName({ ...input, lines })}.txt${gzip ? ".gz" : ""}`)
  if (existsSync(path)) return path

  mkdirSync(cache, { recursive: true })
  const partial = `${path}.${process.pid}`
  const generator = spawn(process.execPath, [join(generators, "generate.mjs"), pipeline, String(lines), shape], {
    stdio: ["ignore", "pipe", "inherit"]
  })
  const [[code]] = await Promise.all([
    once(generator, "close"),
    pipe(generator.stdout, ...(gzip ? [createGzip()] : []), createWriteStream(partial))
  ])
  if (code !== 0) throw new Error(`could not generate ${path}`)
  renameSync(partial, path)
  return path
}
