/** Which compression a file has, and Node's codec for it. */
import type { Transform } from "node:stream"
import * as zlib from "node:zlib"

export const COMPRESSIONS = ["gzip", "zstd", "none"] as const

export type Compression = (typeof COMPRESSIONS)[number]

export type Codec = Exclude<Compression, "none">

export const compressionOf = (path: string, given?: Compression): Compression => {
  if (given === undefined) return /\.(gz|gzip)$/i.test(path) ? "gzip" : /\.zstd?$/i.test(path) ? "zstd" : "none"
  if (COMPRESSIONS.includes(given)) return given
  throw new TypeError(`the compression must be "gzip", "zstd" or "none", not ${JSON.stringify(given)}`)
}

export const isCompressed = (path: string, given?: Compression): boolean => compressionOf(path, given) !== "none"

type Create = (options: { chunkSize: number; params?: Record<number, number> }) => Transform & zlib.Zlib

/** Node 20's types do not have these. */
const zstd = zlib as typeof zlib & {
  readonly createZstdCompress?: Create
  readonly createZstdDecompress?: Create
  readonly constants: { readonly ZSTD_c_checksumFlag: number }
}

export const whyUnavailable = (compression: Compression): string | undefined =>
  compression === "zstd" && zstd.createZstdCompress === undefined
    ? `zstd needs Node 22.15 or later, and this is Node ${process.versions.node}`
    : undefined

/** With a checksum in either case, so that damage to the file is found when it is read. */
export const compressor = (codec: Codec, chunkSize: number): Transform =>
  codec === "gzip"
    ? zlib.createGzip({ chunkSize })
    : zstd.createZstdCompress!({ chunkSize, params: { [zstd.constants.ZSTD_c_checksumFlag]: 1 } })

export const decompressor = (codec: Codec, chunkSize: number): Transform & zlib.Zlib =>
  codec === "gzip" ? zlib.createGunzip({ chunkSize }) : zstd.createZstdDecompress!({ chunkSize })
