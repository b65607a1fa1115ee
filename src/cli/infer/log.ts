/** Logs: the ready-made ones, and any other whose lines start with a time or a level. */
import * as Effect from "effect/Effect"
import { type Format, Logs } from "../../index.ts"
import { raw } from "../../internal/format/syntax/raw.ts"
import type { Syntax } from "../../internal/format/syntax/Syntax.ts"
import { skipBlanks, textAt } from "../../internal/text/bytes.ts"
import { clip } from "../../internal/text/escape.ts"
import { seekBreak } from "../../internal/text/seek.ts"
import { readString } from "../../internal/text/Text.ts"
import { call, example, type FieldCode, inside, literal, TEXT, withAnyNumbers } from "./code.ts"
import { type LogLayout, opening, type Part, sourceOf, templateOf } from "./logLayout.ts"
import { type Description, wrapped } from "./render.ts"
import { type Input, SEEN, type Surveying, tallyOf } from "./survey.ts"
import { type TimeCode, Times } from "./Times.ts"

/** What starts an event lies within this many bytes. */
const HEAD_BYTES = 1000
const DEFAULT_MAX_LINES = 10_000

/** What the lines of a log are like. */
class Events {
  times: Times | undefined
  /** The first line, if no event starts there. */
  banner: string | undefined
  longest = 1
  /** A shorter pattern for the start of an event, while it matches no other line. */
  brief: RegExp | undefined
  count = 0
  /** Some time is damaged, which makes its line a bad one. */
  hasBadTime = false
  private sinceStart = 0
  private lastTime = ""
  private readonly start: RegExp
  private readonly styles: ReadonlyArray<string>
  private readonly onStart: ((line: string) => void) | undefined

  /** The first group of `start` is the time. */
  constructor(start: RegExp, styles: ReadonlyArray<string>, onStart?: (line: string) => void) {
    this.start = start
    this.styles = styles
    this.onStart = onStart
  }

  get syntax(): Syntax {
    return {
      ...raw(),
      reader:
        ({ cells }) =>
        ({ text: { bytes, view } }, start) => {
          const end = (cells.end = seekBreak(view, start))
          this.sinceStart++
          if (skipBlanks(bytes, start, end) < end) this.see(textAt(bytes, start, Math.min(end, start + HEAD_BYTES)))
          return SEEN
        }
    }
  }

  private see(line: string): void {
    const match = this.start.exec(line)
    if (match === null) {
      if (this.brief?.test(line)) this.brief = undefined
      if (this.count > 0) this.longest = Math.max(this.longest, this.sinceStart + 1)
      // One that starts like a date is a damaged entry, which must not go unseen.
      else if (this.banner === undefined && (this.hasBadTime || /^\W?\d+[-/.]\d+[-/.]\d/.test(line)))
        this.hasBadTime = true
      else this.banner ??= line
      return
    }
    this.count++
    this.sinceStart = 0
    this.onStart?.(line)
    // A pattern takes any white space for the blank after a time, and a template does not.
    if (/[^\S \t]/.test(match[0])) this.hasBadTime = true
    const time = match[1]
    if (time === undefined || time === this.lastTime) return
    this.lastTime = time
    const times = (this.times ??= new Times(
      this.styles.map((style) => ["timestamp", style]),
      "strict",
      time
    ))
    times.measure(time)
    if (!readString((text, start, end) => times.see(text, start, end), time)) this.hasBadTime = true
  }

  /** Puts around a format what its further lines need. */
  around(format: string, start: RegExp): string {
    const maxLines = this.longest > DEFAULT_MAX_LINES ? this.longest * 2 : undefined
    const events = wrapped("multiline", format, { start, maxLines })
    if (this.banner === undefined) return events
    const isCut = this.banner.length > 40
    return wrapped("ignore", events, {
      matching: new RegExp(
        `^${withAnyNumbers(isCut ? clip(this.banner, 40).slice(0, -1) : this.banner)}${isCut ? "" : "$"}`
      )
    })
  }

  get notes(): Array<string> {
    const joins = "A line that does not match `start`, as in a stack trace, joins the message above it."
    return this.banner === undefined
      ? [joins]
      : [joins, `What comes before the first entry is passed over: ${example(this.banner)}.`]
  }
}

const SYSLOG = "^(?:<\\d+>)?"
const [BSD, ISO] = ["[A-Z][a-z]{2} +\\d\\d? \\d\\d:\\d\\d:\\d\\d", "\\d{4}-\\d\\d-\\d\\dT\\S+"]

interface ReadyMade {
  readonly name: keyof typeof Logs
  readonly summary: string
  readonly format: () => Format.Format<unknown>
  /** Matches its lines, with a group around the time. */
  readonly line: RegExp
  readonly style: string
  /** For a log whose messages may go on over several lines. */
  readonly start?: string
}

/** Without a program's name, a line of syslog is like that of any log. */
const PROGRAM = / (?!TRACE|DEBUG|INFO|WARN|ERROR|FATAL)[\w.-]+ [^\s:[]+(\[\d+\])?: /

const READY_MADE: ReadonlyArray<ReadyMade> = [
  {
    name: "access",
    summary: "an access log",
    format: Logs.access,
    line: / \[(\d\d\/\w{3}\/\d{4}:[^\]]+)\] "/,
    style: "apache"
  },
  {
    name: "syslog5424",
    summary: "syslog (RFC 5424)",
    format: Logs.syslog5424,
    line: /^<\d+>1 (?:-|(\S+)) /,
    style: "iso",
    start: "^<\\d+>1 "
  },
  {
    name: "syslog3164",
    summary: "syslog",
    format: () => Logs.syslog3164({ since: "2000-01", longGaps: true }),
    line: new RegExp(`${SYSLOG}(${BSD}) `),
    style: "%b %e %T",
    start: `${SYSLOG}${BSD} `
  },
  {
    name: "syslog3164",
    summary: "syslog",
    format: Logs.syslog3164,
    line: new RegExp(`${SYSLOG}(${ISO}) `),
    style: "iso",
    start: `${SYSLOG}${ISO} `
  },
  {
    name: "nginxErrors",
    summary: "nginx's error log",
    format: Logs.nginxErrors,
    line: /^(\d{4}\/\d\d\/\d\d \S+) \[\w+\] \d+#/,
    style: "%Y/%m/%d %T",
    start: "^\\d{4}\\/\\d\\d\\/\\d\\d "
  }
]

export const describeReadyMade = (input: Input, lines: ReadonlyArray<string>): Surveying<Description | undefined> =>
  Effect.gen(function* () {
    const known = READY_MADE.find(({ format, line, name }) => {
      const own = lines.filter((each) => line.test(each))
      const fitting =
        name === "syslog3164"
          ? own.filter((each) =>
              PROGRAM.test(
                each
                  .replace(line, " ")
                  .slice(0, 120)
                  .replace(/^( \S+ \S+ ).*/, "$1")
              )
            )
          : own
      if (own.length * 2 < lines.length || fitting.length * 2 < own.length) return false
      return tallyOf(format().document, own.join("\n")).records >= own.length * 0.8
    })
    if (known === undefined) return undefined
    const events = new Events(known.line, [known.style])
    yield* input.scanFile(events.syntax)
    const time = events.times?.field(input.saved)
    const { longGaps, precision, since, zone } = time?.options ?? {}
    const format = call(`Logs.${known.name}`, { since, longGaps, precision })
    const start = events.longest > 1 || events.banner !== undefined ? known.start : undefined
    return {
      summary: known.summary,
      noun: known.name === "access" ? "Request" : known.name === "nginxErrors" ? "Error" : "Entry",
      lines: [],
      format: () => (start === undefined ? format : events.around(format, new RegExp(start))),
      time: { code: call("Field.timestamp", { zone, precision }), isOptional: known.name === "syslog5424" },
      notes: [...(time?.comment ? [time.comment] : []), ...(start === undefined ? [] : events.notes)]
    }
  })

const logCall = (templates: ReadonlyArray<string>, lines: string): string =>
  `Format.log(${literal(templates.length === 1 ? templates[0] : templates)}, ${lines}${templates[0]!.includes("[{thread") ? ', { escapes: "none" }' : ""})`

export const describeLog = (input: Input, layout: LogLayout): Surveying<Description> =>
  Effect.gen(function* () {
    const { form, parts } = layout
    const first = opening(layout)
    const whole = new RegExp(sourceOf(parts, "level"))
    const spellings = new Set<string>()
    let [hasOthers, isPadded] = [false, false]
    const events = new Events(new RegExp(sourceOf(first, "time")), form?.styles ?? [], (line) => {
      const match = whole.exec(line)
      const level = match?.[1]?.trim()
      hasOthers ||= match === null
      isPadded ||= level !== match?.[1]
      if (level !== undefined) spellings.add(level)
    })
    if (form && first.filter((part) => typeof part === "object").length === 1)
      events.brief = new RegExp(sourceOf(first).split("(?:")[0]!)
    const { bad } = yield* input.scanFile(events.syntax)

    const levels = new Map([...spellings].toReversed().map((level) => [level.toLowerCase(), level]))
    const seen = [...levels.values()]
    const like = (word: string): string =>
      seen[0] === seen[0]?.toLowerCase()
        ? word.toLowerCase()
        : /[a-z]/.test(seen[0] ?? "")
          ? word[0] + word.slice(1).toLowerCase()
          : word
    const usual = seen.every(({ length }) => length === 1)
      ? ["D", "I", "W", "E"]
      : levels.has("inf")
        ? ["DBG", "INF", "WRN", "ERR"]
        : ["DEBUG", "INFO", levels.has("warning") ? "WARNING" : "WARN", "ERROR"]
    const choices = [...new Set([...usual.map((word) => levels.get(word.toLowerCase()) ?? like(word)), ...seen])]
    const timeCode = (): TimeCode => {
      const own = events.times?.field(input.saved) ?? TEXT
      return own.code === TEXT.code
        ? { ...own, code: call("Field.text", { pattern: new RegExp(form?.source ?? "") }) }
        : own
    }
    const codes: Record<Exclude<Part, string>["kind"], () => FieldCode> = {
      time: timeCode,
      level: () => ({ code: call("Field.choice", ...choices), noun: "level" }),
      text: () => ({ code: "Field.text({ allowEmpty: true })", noun: "anyText" }),
      int: () => ({ code: "Field.int()", noun: "integer" }),
      word: () => ({ code: "Field.word()", noun: "word" })
    }
    const fields = parts.flatMap((part) => {
      if (typeof part === "string") return []
      const code = codes[part.kind]()
      return [
        [
          part.name,
          hasOthers && !first.includes(part) ? inside("optional", part.kind === "text" ? TEXT : code) : code
        ] as const
      ]
    })
    const templates = (hasOthers ? [parts, first] : [parts]).map((own) => templateOf(own, isPadded))
    const start = new RegExp(
      sourceOf(first, undefined, `(?:${choices.join("|")})`),
      first.some((part) => typeof part === "object" && part.kind === "level") ? "i" : ""
    )
    return {
      summary: "a log",
      noun: "Entry",
      lines: [{ keyword: undefined, fields: [...fields, ["message", codes.text()]] }],
      format: (lines) => events.around(logCall(templates, lines), events.brief ?? start),
      notes: events.notes,
      ...(bad === 0 &&
        !events.hasBadTime &&
        !events.times?.hasUnevenDates && { tally: { records: events.count, bad, faults: [] } })
    }
  })
