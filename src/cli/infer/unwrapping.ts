/** An export that keeps its records in an array inside one object, as `{"data": [...]}` does. */

/** A string that the sample cuts off is a token too, or each quote inside it would start another search. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|[{}[\]]/gs

/** Deeper than this, an array is a detail of a record. */
const MOST_DEPTH = 4

/** The path, as jq spells it, of an array of objects that is most of the sample. */
const recordsPath = (sample: string): string | undefined => {
  const path: Array<string> = []
  let [name, arrays, start] = ["", 0, 0]
  const isMost = (end: number): boolean =>
    end - start > sample.length / 2 && /^\[\s*\{/.test(sample.slice(start, end)) && path.length <= MOST_DEPTH
  const spelled = (): string | undefined => {
    const names = [...path.slice(1), name]
    // The path is shown as part of a command.
    return names.every((own) => /^"[\w@$ .:-]{1,100}"$/.test(own))
      ? names.map((own) => `.${/^"[a-z_]\w*"$/i.test(own) ? own.slice(1, -1) : own}`).join("")
      : undefined
  }
  for (const { 0: token, index } of sample.matchAll(TOKEN)) {
    if (token === "[") start = arrays++ === 0 ? index : start
    else if (token === "]") {
      if (--arrays === 0 && isMost(index)) return spelled()
    } else if (arrays > 0) continue
    else if (token === "{") path.push(name)
    else if (token === "}") path.pop()
    else name = token
  }
  return arrays > 0 && isMost(sample.length) ? spelled() : undefined
}

/** What to say of a file that is one object, if it has such an array. Older releases of jq round long numbers. */
export const unwrapping = (sample: string): string | undefined => {
  const path = /^\s*\{/.test(sample) ? recordsPath(sample) : undefined
  return (
    path &&
    `one object, with its records in ${path}.\nTo read them one by one, unwrap them with jq 1.7 or later and describe that file: jq -c '${path}[]'`
  )
}
