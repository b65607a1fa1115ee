/** Names for fields and tags, from a file's own words. */

const MOST_WORDS = 6

const IDENTIFIER = /^\p{ID_Continue}+$/u

const capital = (word: string): string => word.replace(/^./u, (first) => first.toUpperCase())

const wordsOf = (text: string): Array<string> =>
  text
    .slice(0, 200)
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []

/** `Order ID` is `orderId`. A name that is an identifier stays one, so that it finds its column by itself. */
export const fieldName = (heading: string, position: number): string => {
  const text = heading.trim().slice(0, 200)
  if (/^[a-z]\w{0,40}$/i.test(text)) {
    if (text.includes("_") || !/[a-z]/.test(text)) return text.toLowerCase()
    return text.replace(/^[A-Z]+s$|^[A-Z]+(?![a-z])|^[A-Z]/, (start) => start.toLowerCase())
  }
  const spelled = text.replace(/['’]/g, "").replace("%", " percent ").replace(/#$/, " number")
  const brief = wordsOf(spelled.replace(/\(.*?\)|\[.*?\]/gs, " "))
  const [first, ...rest] = (brief.length > 0 ? brief : wordsOf(spelled)).slice(0, MOST_WORDS)
  if (first === undefined) return `column${position}`
  const name = first + rest.map(capital).join("")
  return /^\p{L}/u.test(name) ? name : `${/^(19|20)\d\d$/.test(name) ? "year" : "n"}${name}`
}

export const tagName = (keyword: string): string => {
  const name = wordsOf(keyword).slice(0, MOST_WORDS).map(capital).join("")
  return /^\p{L}/u.test(name) && IDENTIFIER.test(name) ? name : `Kind${name.replace(/\W/g, "")}`
}

/** Gives each name once, whatever its letter case, and after that with a number. */
export const distinct = (reserved: Iterable<string> = []): ((name: string) => string) => {
  const taken = new Set(Array.from(reserved, (name) => name.toLowerCase()))
  const counts = new Map<string, number>()
  return (name) => {
    let own = name
    while (taken.has(own.toLowerCase())) {
      counts.set(name, (counts.get(name) ?? 1) + 1)
      own = `${name}${/\d$/.test(name) ? "_" : ""}${counts.get(name)}`
    }
    taken.add(own.toLowerCase())
    return own
  }
}

/** Whether a format accepts it for a field. */
export const canNameField = (name: string): boolean => !/^(\d*|_tag|__proto__)$/.test(name)

const says =
  (pattern: RegExp) =>
  (name: string): boolean =>
    wordsOf(name).some((word) => pattern.test(word))

/** Digits under such a name are a label: `1.10` is not `1.1`, nor `555 123 456` an amount. */
export const namesLabel = says(
  /^(.*phone|tel|telefon.*|mobile|fax|zip|zipcode|postal|postcode|plz|isbn|ean|upc|ssn|iban|ip|version|ver|release|section|icd\d*)$/
)

export const namesTime = says(/^(.*date|.*datum|.*time|.*timestamp|.*zeit|ts|t|at|day|epoch|created|updated|modified)$/)

export const namesDuration = says(/^(duration|dur|elapsed|took|latency|timeout|uptime|runtime)$/)

export const namesKind = (name: string): boolean =>
  /^(_tag|op|action|cmd|command|ev|e|t|record|(@|event_?|record_?|msg_?)?(type|kind|event)|event_?name)$/i.test(name)
