// Turns the description of an input, `{ workload, lines, shape?, gzip? }`, into a file or folder, made once.
import { execFile } from "node:child_process"
import { createHash } from "node:crypto"
import {
  createReadStream,
  createWriteStream,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync
} from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { pipeline } from "node:stream/promises"
import { promisify } from "node:util"
import { createGzip } from "node:zlib"

const generators = join(import.meta.dirname, "workloads")

// The folder is named after the generators' source, so that an edit to them is never timed on stale files.
const hash = createHash("sha1")
for (const file of readdirSync(generators).sort()) hash.update(readFileSync(join(generators, file)))
const version = hash.digest("hex").slice(0, 8)

export const filesIn = (path) =>
  statSync(path).isDirectory() ? readdirSync(path).map((name) => join(path, name)) : [path]

export const inputFile = async (input, scale, keep = join(tmpdir(), "linemill-bench")) => {
  const { gzip, shape = "usual", workload } = input
  const lines = Math.ceil(input.lines * scale)
  const path = join(keep, version, `${workload}-${shape}-${lines}${gzip ? ".gz" : ""}`)
  if (existsSync(path)) return path

  mkdirSync(join(keep, version), { recursive: true })
  const partial = `${path}.${process.pid}`
  if (gzip) {
    const plain = await inputFile({ ...input, gzip: false }, scale, keep)
    await pipeline(createReadStream(plain), createGzip(), createWriteStream(partial))
  } else {
    await promisify(execFile)(process.execPath, [join(generators, "generate.mjs"), workload, lines, shape, partial])
  }
  renameSync(partial, path)
  return path
}
