/** How many single letters must be added, dropped or changed to turn one word into the other. */
const distance = (a: string, b: string): number => {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index)
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1]
    for (let j = 0; j < b.length; j++)
      next.push(Math.min(next[j]! + 1, row[j + 1]! + 1, row[j]! + Number(a[i] !== b[j])))
    row = next
  }
  return row[b.length]!
}

/** Ends a message about an unknown name: the one that was probably meant, or else all that there are. */
export const suggestion = (name: string, known: ReadonlyArray<string>): string => {
  const typed = name.slice(0, 64).toLowerCase()
  const cost = (own: string): number =>
    typed.length > 1 && (typed.startsWith(own) || own.startsWith(typed)) ? 1 : distance(typed, own)
  const [best] = known.map((own) => ({ own, cost: cost(own.toLowerCase()) })).sort((a, b) => a.cost - b.cost)
  if (best === undefined) return "There are none"
  return best.cost <= Math.ceil(typed.length / 3) ? `Did you mean "${best.own}"?` : `There are: ${known.join(", ")}`
}

/** The command loads a file without checking its types, so a mistyped option would otherwise do nothing, silently. */
export const checkOptions = <O extends object>(use: string, given: O, known: ReadonlyArray<keyof O & string>): O => {
  if (typeof given !== "object" || given === null || Array.isArray(given))
    throw new TypeError(`${use} takes its options as an object`)
  const unknown = Object.keys(given).find((name) => !(known as ReadonlyArray<string>).includes(name))
  if (unknown !== undefined) throw new TypeError(`${use} has no option "${unknown}". ${suggestion(unknown, known)}`)
  return given
}
