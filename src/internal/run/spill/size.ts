/** Bytes, or text such as `"512M"` or `"1.5 GB"`. K, M, G and T are powers of 1024. */
export type Size = number | string

export const SIZE_WANTED = "a size such as 512M or 2G"

/** Undefined for what is no size, or less than a byte. */
export const toBytes = (size: Size): number | undefined => {
  const [, figure, unit = ""] = /^(\d+(?:\.\d+)?) ?(?:([kmgt])i?)?b?$/i.exec(String(size)) ?? []
  const bytes = Number(figure) * 1024 ** (unit === "" ? 0 : "kmgt".indexOf(unit.toLowerCase()) + 1)
  return bytes >= 1 ? Math.floor(bytes) : undefined
}
