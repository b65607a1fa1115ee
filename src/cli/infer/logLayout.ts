/** The start of a log's lines: where the time and the level stand among other words. */
import { escapeRegExp } from "./code.ts"
import { distinct } from "./names.ts"
import { commonest } from "./survey.ts"
import { type TimeForm, timeForm } from "./timeForms.ts"

const LEVELS =
  "TRACE DEBUG INFO NOTICE WARN WARNING ERROR SEVERE FATAL CRITICAL CRIT ALERT EMERG PANIC VERBOSE FINE FINER FINEST CONFIG INFORMATION ERR WRN INF DBG VRB FTL LOG NOTE".split(
    " "
  )
const spellings = LEVELS.flatMap((word) => [word, word.toLowerCase(), word[0] + word.slice(1).toLowerCase()])
const LEVEL = `(?:${spellings.toSorted((a, b) => b.length - a.length).join("|")}|[VDIWEF])(?![A-Za-z\\d])`

/** Literal text, or a field. */
export type Part =
  | string
  | { readonly name: string; readonly source: string; readonly kind: "time" | "level" | "text" | "word" | "int" }

export interface LogLayout {
  readonly parts: ReadonlyArray<Part>
  readonly form: TimeForm | undefined
}

const MOST_BEFORE_TIME = 4
const MOST_WORDS = 7
const WORD = "[^\\s|[\\]]+"
const PIECE = /\[[^[\]]*\]|[ \t]+|[^\s|[\]]+|./suy

const QUALIFIED = new RegExp(`^(\\[?)\\w+([.:])(?=${LEVEL}[\\]:])`)

const isLevel = (word: string): boolean => new RegExp(`^${LEVEL}$`).test(word)

/** The words of a line up to its time and its level, whichever is later, and the marks that follow. */
const layoutOf = (line: string): LogLayout | undefined => {
  const parts: Array<Part> = []
  const name = distinct(["time", "level", "message"])
  let isQualified = false
  const pid = (): Part => ({ name: name("pid"), source: "(?:0|[1-9]\\d{0,8})", kind: "int" })
  let [form, hasLevel, kept, words]: [TimeForm | undefined, boolean, number, number] = [undefined, false, 0, 0]
  for (let at = 0; at < Math.min(line.length, 250) && words <= MOST_WORDS && !(form && hasLevel);) {
    const rest = line.slice(at, at + 250)
    // The level may follow a module's name, as in `local.ERROR:` and `[core:error]`.
    const [qualified = "", bracket = "", mark = ""] = (form && !hasLevel && QUALIFIED.exec(rest)) || []
    if (qualified !== "") {
      parts.push(bracket, { name: name("source"), source: "\\w+", kind: "word" }, mark)
      at += qualified.length
      isQualified = true
      continue
    }
    const opening = /^(?:\[ *|\(|<)?/.exec(rest)![0]
    const inner = rest.slice(opening.length)
    const found: TimeForm | undefined = form === undefined && words <= MOST_BEFORE_TIME ? timeForm(inner) : undefined
    const time: TimeForm | undefined = found && (found.hasClock || (at === 0 && found.length >= 10)) ? found : undefined
    const word: string = hasLevel ? "" : (/^[A-Za-z]+(?=[\s:\]|)>,]|$)/.exec(inner)?.[0] ?? "")
    // In a message, "error" and "I" are only words.
    const isMarked: boolean =
      isQualified ||
      opening !== "" ||
      (word.length > 1
        ? word === word.toUpperCase() ||
          (form !== undefined &&
            parts.slice(kept).every((part) => typeof part === "string") &&
            /^\w+(\s\s|[\t:|])/.test(inner))
        : form !== undefined && words === 2)
    if (time || (isLevel(word) && isMarked)) {
      parts.push(
        opening.trim(),
        time ? { name: "time", source: time.source, kind: "time" } : { name: "level", source: LEVEL, kind: "level" }
      )
      at += opening.length + (time?.length ?? word.length)
      const after = /^(?: *[\])>])?[:,]?(?:\s+[-|:](?=\s)|\|)?\s*/.exec(line.slice(at))![0]
      parts.push(after.replace(/^ +(?=[\])>])/, "").replace(/\s+/g, " "))
      at += after.length
      // The brackets that the time opened may close after one more word.
      const [last] =
        (!time &&
          parts[0] === "[" &&
          !parts.some((part) => typeof part === "string" && part.includes("]")) &&
          /^[^\s|[\]]+\] /.exec(line.slice(at))) ||
        []
      if (last !== undefined) parts.push({ name: name("source"), source: WORD, kind: "word" }, "] ")
      form ??= time
      hasLevel ||= !time
      kept = parts.length
      continue
    }
    PIECE.lastIndex = 0
    const [piece] = PIECE.exec(rest)!
    at += piece.length
    if (/^\s/.test(piece)) parts.push(" ")
    else if (/^\[[1-9]\d*\]$/.test(piece)) parts.push("[", pid(), "]")
    else if (/^\[.*\]$/s.test(piece)) parts.push("[", { name: name("thread"), source: "[^\\]]*", kind: "text" }, "]")
    else if (parts.length > 0 && /^[^\p{L}\p{N}]+$/u.test(piece)) parts.push(piece)
    else if (form && /^[1-9]\d{0,8}$/.test(piece)) parts.push(pid())
    else parts.push({ name: name(/^\d\d:\d\d/.test(piece) ? "clock" : "source"), source: WORD, kind: "word" })
    if (/[\p{L}\p{N}]/u.test(piece) || parts.length === 1) words++
  }
  const own = parts.slice(0, kept).filter((part) => part !== "")
  const isField = (i: number): boolean => typeof own[i] === "object"
  if (kept === 0 || own.some((_, i) => isField(i) && isField(i + 1))) return undefined
  return form || words <= MOST_BEFORE_TIME ? { parts: own, form } : undefined
}

/** Up to the first of the time and the level, and the marks after it: what every event starts with. */
export const opening = ({ form, parts }: LogLayout): ReadonlyArray<Part> => {
  const index = parts.findIndex((part) => typeof part === "object" && part.kind === (form ? "time" : "level"))
  const after = parts[index + 1]
  return [...parts.slice(0, index + 1), ...(typeof after === "string" ? [after] : [])]
}

/** `isPadded` lets the level have spaces around it in its brackets. */
export const templateOf = (parts: ReadonlyArray<Part>, isPadded = false): string => {
  const pieces = parts.map((part, i) => {
    if (typeof part === "string") return part.replace(/[{}]/g, "$&$&")
    return part.kind === "level" && isPadded && parts[i - 1] === "[" ? "{? ?}{level}{? ?}" : `{${part.name}}`
  })
  return `${pieces.join("")}${typeof parts.at(-1) === "object" ? " " : ""}{message}`
}

/** A RegExp's source, with a group around the field of this kind. */
export const sourceOf = (parts: ReadonlyArray<Part>, captured?: "time" | "level", level = LEVEL): string => {
  const pieces = parts.map((part, i) => {
    if (typeof part === "string")
      return escapeRegExp(part)
        .replace(/ $/, i === parts.length - 1 ? "(?:\\s|$)" : " ")
        .replaceAll(" ", "\\s+")
    const own = part.kind === "level" ? level : part.source
    const padding = part.kind === "level" && parts[i - 1] === "[" ? " *" : ""
    const source = padding + own + padding
    return part.kind === captured ? `(${source})` : source
  })
  return `^${pieces.join("")}${typeof parts.at(-1) === "object" ? "(?:\\s|$)" : ""}`
}

export const hasLevel = ({ parts }: LogLayout): boolean =>
  parts.some((part) => typeof part === "object" && part.kind === "level")

/** The layout that most events have, and the lines that start one. */
export const findLayout = (lines: ReadonlyArray<string>): { layout: LogLayout; starts: Array<string> } | undefined => {
  const all = lines.flatMap((line) => (/^\s/.test(line) ? [] : (layoutOf(line) ?? [])))
  const timed = all.filter(({ form }) => form)
  const keyOf = (layout: LogLayout): string => sourceOf(opening(layout))
  const usual = commonest(timed.length * 3 >= all.length ? timed : all, keyOf)
  if (usual === undefined) return undefined
  const alike = all.filter((layout) => keyOf(layout) === keyOf(usual))
  const levelled = commonest(alike.filter(hasLevel), ({ parts }) => templateOf(parts))
  const start = new RegExp(keyOf(usual))
  const starts = lines.filter((line) => start.test(line))
  const whole = levelled && new RegExp(sourceOf(levelled.parts))
  const isUsual = whole !== undefined && starts.filter((line) => whole.test(line)).length * 2 >= starts.length
  return { layout: isUsual ? levelled! : { ...usual, parts: opening(usual) }, starts }
}
