// Fields and ready-made logs that have no naive reference: damage never throws, and what is read prints and reads back.
// A short seeded run by default. For a long one: FUZZ_ROUNDS=100000 FUZZ_SEED=7 npx vitest run test/fuzz/values
import { deepStrictEqual } from "node:assert"
import { Field, Format, Logs } from "linemill"
import { expect, it } from "vitest"
import { reader } from "../formats/read.ts"
import { Dice } from "./Dice.ts"
import { noise } from "./Target.ts"

const rounds = Number(process.env.FUZZ_ROUNDS ?? 300)
const seed = Number(process.env.FUZZ_SEED ?? 1)

const pieces = [...noise, ...Array.from("0123456789hmsdPT%$()<> "), "PM", "Feb", "60", "24", "9999", "0000", "UTC"]
const cell = (field: Field.Field<any>) => Format.delimited("¦", Format.line("Cell", { value: field }))
const zone = "Europe/Berlin"

const targets: Record<string, [format: Format.Format<any>, ...samples: Array<string>]> = {
  times: [cell(Field.timestamp({ zone })), "March 14th, 2026 3:09 PM", "25.10.2026 03:30 CET", "0001-01-01T00:00Z"],
  nanoseconds: [cell(Field.timestamp({ precision: "nanoseconds" })), "1969-12-31T23:59:59.123456789+01:00"],
  patterns: [cell(Field.timestamp("%a %b %e %Y %I:%M:%S%.f %p %z")), "Sat Mar 14 2026 03:09:26.5 PM +0100"],
  ordinals: [cell(Field.timestamp("%Y%j %H%M%S:%L")), "2024366 235959:6"],
  epochs: [cell(Field.timestamp("epoch")), "1767225600.25", "-0.001", "253402300799"],
  dates: [cell(Field.date()), "14-Mar-2026", "2026年3月14日", "20260314", "2026/3/14 00:00"],
  clocks: [cell(Field.timeOfDay()), "15:09:26.5", "12:09 AM", "23:59:59"],
  durations: [cell(Field.duration()), "1h30m", "1.5 hours", "250µs", "-01:30:00.5", "P1DT1H30M", "99999999d"],
  "exact durations": [cell(Field.duration({ unit: "seconds", precision: "nanoseconds" })), "1:30", "1.5", "3ns"],
  money: [cell(Field.decimal({ places: 2, groupMark: ",", unit: ["$", "USD"] })), "($1,234.50)", "-5 USD"],
  floats: [cell(Field.float({ nonFinite: true, unit: "%" })), "1.5e300%", "-inf%", "1 234,5 %"],
  json: [cell(Field.json()), '{"a":[1,2.5e3,null],"__proto__":{"b":"\\u00e9"}}', "12345678901234567890"],
  access: [Logs.access(), '192.0.2.1, ::1 - ann [14/Mar/2026:15:09:26 +0000] "GET /\\x22 HTTP/1.1" 200 5 "-" "a b" x'],
  apache: [Logs.apacheErrors(), "[Sat Mar 14 15:09:26.123456 2026] [core:error] [pid 7:tid 8] [client ::1:80] gone"],
  nginx: [Logs.nginxErrors(), "2026/03/14 15:09:26 [error] 7#8: *9 open() failed"],
  "BSD syslog": [Logs.syslog3164(), "<13>2026-03-14T15:09:26Z web sshd[71]: Accepted a key"],
  syslog: [Logs.syslog5424(), '<13>1 2026-03-14T15:09:26.5Z web app 71 ID [a b="c \\] d"][e] hello']
}

for (const [name, [format, ...samples]] of Object.entries(targets)) {
  it(name, { timeout: 120_000 + rounds * 10 }, () => {
    const dice = new Dice(Math.imul(seed, 0x2c1b3c6d))
    const read = reader(format, {})
    const seen = { actions: 0, diagnostics: 0 }
    for (let round = 0; round < rounds; round++) {
      const text = dice.damaged(dice.pick(samples), pieces).join("")
      try {
        const { actions, diagnostics } = read(Buffer.from(text))
        seen.actions += actions.length
        seen.diagnostics += diagnostics.length
        // A leap second reads as :59.999, which a pattern without fractions does not print.
        if (actions.length === 0 || text.includes("60")) continue
        deepStrictEqual(read(Buffer.from(Format.toText(format, actions))).actions, actions)
      } catch (cause) {
        throw new Error(`seed ${seed}, round ${round}: ${JSON.stringify(text)}`, { cause })
      }
    }
    expect(Math.min(seen.actions, seen.diagnostics)).toBeGreaterThan(rounds / 20)
  })
}
