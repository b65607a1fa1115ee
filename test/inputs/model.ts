// Random files for a pipeline that prints every record, and a model that sorts everything first.
import { Field, Format, Machine, Pipeline } from "linemill"

const fields = { at: Field.int(), id: Field.text() }
const inputs = {
  left: Format.csv(Format.line("Left", fields)),
  right: Format.ignore(Format.jsonl(Format.line("Right", "record", fields), { tag: "type" }), { otherKinds: true })
}

const echo = (count: number, { id }: { id: string }) =>
  id.startsWith("no") ? Machine.reject({ _tag: "No" }) : Machine.emit(count + 1, `${count} ${id}`)

export const echoing = (lateness: number | undefined) =>
  Pipeline.make({
    name: "echo",
    version: 1,
    inputs,
    order: lateness === undefined ? undefined : { by: "at", lateness },
    machine: Machine.make(inputs, { initial: 0, on: { Left: echo, Right: echo }, finish: (count) => [`all ${count}`] })
  })

export interface Line {
  readonly kind: "good" | "malformed" | "ignored"
  readonly at: number
  readonly id: string
  readonly text: string
}

export interface File {
  readonly input: "left" | "right"
  readonly name: string
  readonly lines: Array<Line>
}

type Random = (limit: number) => number

export const lineOf = (input: File["input"], at: number, id: string, kind: Line["kind"] = "good"): Line => {
  const texts = {
    left: { good: `${at},${id}`, malformed: `x${at},${id}`, ignored: "" },
    right: { good: JSON.stringify({ type: "record", at, id }), malformed: `{"id":"${id}`, ignored: '{"type":"other"}' }
  }
  return { kind, at, id, text: texts[input][kind] }
}

/** One line in `rarity` is bad in each way. Times tie often, within a file and across files. */
export const randomFiles = (random: Random, lateness: number, most: number, rarity: number): Array<File> =>
  (["left", "right"] as const).flatMap((input) =>
    Array.from({ length: 1 + random(3) }, (_, index) => {
      const name = `${input}${index}`
      const pace = 2 + random(4)
      let mark = random(20) - 10
      const lines = Array.from({ length: random(4) === 0 ? random(3) : random(most) }, (_, line) => {
        const [fate, id] = [random(rarity), `${name}-${line}`]
        const at = line > 0 && random(2) === 0 ? mark - random(lateness + 1) : mark + random(pace)
        if (fate === 0) return lineOf(input, at, id, "malformed")
        if (fate === 1) return lineOf(input, mark - lateness - 1 - random(3), id)
        if (random(10) === 0) return lineOf(input, at, id, "ignored")
        mark = Math.max(mark, at)
        return lineOf(input, at, fate === 2 ? `no-${id}` : id)
      })
      return { input, name, lines }
    })
  )

export const HEADER = "at,id\n"

export const textOf = ({ input, lines }: File) =>
  (input === "left" ? HEADER : "") + lines.map(({ text }) => `${text}\n`).join("")

/** What a run gives. Without a lateness, files are read one after another. */
export const expected = (files: Array<File>, lateness: number | undefined, policy: "skip" | "stop") => {
  const all = files.flatMap(({ input, lines, name }) => {
    let mark = -Number.MAX_VALUE
    return lines.flatMap(({ at, id, kind, text }, index) => {
      if (kind === "ignored") return []
      const isLate = kind === "good" && lateness !== undefined && at < mark - lateness
      if (kind === "good") mark = Math.max(mark, at)
      const fault = kind === "malformed" ? "Malformed" : isLate ? "LateRecord" : undefined
      const place = `${name}:${index + (input === "left" ? 2 : 1)}`
      return [{ input, id, text, place, time: fault ? mark : at, fault: fault ?? (id.startsWith("no") && "Rejected") }]
    })
  })
  // The sort is stable, and the lines are already in order of input, file and line.
  if (lateness !== undefined) all.sort((a, b) => a.time - b.time)
  const [outputs, reports] = [[] as Array<string>, [] as Array<string>]
  const rejects = { left: "", right: "" }
  for (const { fault, id, input, place, text } of all) {
    if (!fault) outputs.push(`${outputs.length} ${id}`)
    else {
      reports.push(`${place} ${fault}`)
      if (policy === "stop") return { outputs, reports, rejects }
      rejects[input] += `${input === "left" && rejects.left === "" ? HEADER : ""}${text}\n`
    }
  }
  return { outputs: [...outputs, `all ${outputs.length}`], reports, rejects }
}

export const reportOf = ({ _tag, line, source }: { _tag: string; line: number; source: string }) =>
  `${source.replace(/.*\/|\.gz$/g, "")}:${line} ${_tag === "LateRecord" || _tag === "Rejected" ? _tag : "Malformed"}`

export const byInput = <A>(files: Array<File>, f: (file: File) => A) => ({
  left: files.filter(({ input }) => input === "left").map(f),
  right: files.filter(({ input }) => input === "right").map(f)
})
