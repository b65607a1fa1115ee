/** Which keys a user means, who may know one only as text. */
import { sameContent } from "../../collections/equality.ts"
import { writeToString } from "../../text/ByteWriter.ts"
import { writeJson } from "../../text/json.ts"

type Matcher = (key: unknown) => boolean

const scalar = (text: string): Matcher => {
  const isTime = /^\d{4}-\d\d-\d\d(T.*(Z|[+-]\d\d:\d\d))?$/.test(text)
  const number = isTime ? Date.parse(text) : text.trim() === "" ? NaN : Number(text)
  return (key) =>
    typeof key === "string"
      ? key === text
      : typeof key === "number"
        ? key === number
        : !Array.isArray(key) && String(key) === text
}

const partsOf = (text: string): Array<string> => {
  try {
    const parts: unknown = JSON.parse(text)
    if (Array.isArray(parts))
      return parts.map((part) => (typeof part === "string" ? part : writeToString(writeJson, part)))
  } catch {}
  return text.split(",")
}

const ofText = (text: string, depth = 0): Matcher => {
  const whole = scalar(text)
  const texts = partsOf(text)
  const parts = texts.map((part) => (part === text || depth > 8 ? scalar(part) : ofText(part, depth + 1)))
  return (key) =>
    Array.isArray(key)
      ? (key.length === parts.length && parts.every((part, at) => part(key[at]))) || (depth === 0 && key.some(whole))
      : whole(key)
}

export const keyMatcher = (wanted: unknown): Matcher =>
  typeof wanted === "string"
    ? ofText(wanted)
    : (key) => sameContent(key, wanted) || (Array.isArray(key) && key.includes(wanted))
