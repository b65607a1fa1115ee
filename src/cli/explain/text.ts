/** What the printed forms of a step and of a difference share. */
import type { Explain } from "../../index.ts"
import { clip, escapeControls } from "../../internal/text/escape.ts"
import { usesColor } from "../terminal.ts"
import { bounded, shown } from "./values.ts"

const MOST_SHOWN = 20

const hasColor = usesColor(1)

const painter =
  (code: string) =>
  (text: string): string =>
    hasColor ? `\x1b[${code}m${text}\x1b[0m` : text

export const [bold, dim, red] = [painter("1"), painter("2"), painter("31")]
const green = painter("32")

type Call = Omit<Explain.Result["steps"][number], "state">

const place = ({ line, source }: Pick<Explain.Step, "line" | "source">): string =>
  line === undefined ? "end of input" : `${escapeControls(source)}:${line}`

export const heading = (position: Pick<Explain.Step, "line" | "source" | "text">): string =>
  bold(place(position)) + (position.text === undefined ? "" : `  ${dim(position.text)}`)

/** A deadline is any number, but most are milliseconds since 1970. */
const time = (value: number): string => (value >= 1e11 && value < 1e14 ? new Date(value).toISOString() : String(value))

/** Which stage and key, if there is anything to say. */
export const stageAndKey = (call: Call): string => {
  const name = call.name === undefined ? "" : ` (${escapeControls(call.name)})`
  return [
    ...(call.stage ? [`stage ${call.stage}${name}`] : []),
    ...("key" in call ? [`key ${shown(call.key)}`] : [])
  ].join(", ")
}

export const callText = ({ action, deadline, kind }: Call): string =>
  kind === "action" ? shown(action) : kind === "deadline" ? `deadline ${time(deadline ?? NaN)} fires` : "finish"

export const prints = (output: string): string =>
  `prints ${output === "" ? dim("an empty line") : green(clip(escapeControls(output), 2000))}`

/** The first few, and how many more there are. */
export const firstFew = <A>(items: ReadonlyArray<A>, line: (item: A) => string): Array<string> => [
  ...items.slice(0, MOST_SHOWN).map(line),
  ...(items.length > MOST_SHOWN ? [dim(`… and ${items.length - MOST_SHOWN} more`)] : [])
]

export const callJson = <C extends Call>(call: C): C => ({ ...call, action: bounded(call.action) })
