import { Field, Format, Logs } from "linemill"
import { describe, expect, it } from "vitest"
import visits from "../../pipelines/visits.ts"
import { fault, parse, places, read } from "./read.ts"

const time = Date.UTC(2026, 2, 14, 15, 9, 26)
const request = '[14/Mar/2026:15:09:26 +0000] "GET / HTTP/1.1" 200'

const accesses: Array<[string, object]> = [
  [`192.0.2.1 - - ${request} 5`, { user: undefined, request: "GET / HTTP/1.1", size: 5, agent: undefined }],
  [
    `192.0.2.1 - a [b c ${request} 5 "-" "x \\"y\\" \\xc3\\xa9"`,
    { user: "a [b c", referer: undefined, agent: 'x "y" é' }
  ],
  [`192.0.2.1, 10.0.0.1, ::1 - ann ${request} - "r" "a"`, { proxies: "10.0.0.1, ::1", user: "ann", size: undefined }],
  [`192.0.2.1,10.0.0.1 - - ${request} 5 "r" "a" "-"`, { proxies: "10.0.0.1", forwardedFor: undefined }],
  [`192.0.2.1 - - ${request} 5 "r" "a" "::1, 10.0.0.1" 0.25`, { forwardedFor: "::1, 10.0.0.1", extra: "0.25" }],
  [`192.0.2.1 - - ${request} 5 "r" "a" "shop" rt=1`, { forwardedFor: undefined, extra: '"shop" rt=1' }]
]

describe.each([
  ["Logs.access", Logs.access()],
  ["visits", visits.input]
] as Array<[string, Format.Format<object>]>)("%s", (name, format) => {
  it.each(accesses)("reads %s", (line, fields) => {
    expect(parse(format, line)).toMatchObject([{ client: "192.0.2.1", time, ...(name !== "visits" && fields) }])
  })

  it.each(["", ' 5 "r"', ' 5 "r" "Mozi', " 5 6", ' x "r" "a"'])("refuses a line that ends in 200%s", (end) => {
    expect(read(format, `192.0.2.1 - - ${request}${end}`)).toMatchObject({ actions: [], diagnostics: [{ line: 1 }] })
  })
})

it("does not take a virtual host for the client", () => {
  expect(parse(Logs.access(), `shop.example:443 192.0.2.1 - - ${request} 5`)).toMatchObject([
    { host: "shop.example:443", client: "192.0.2.1", user: undefined }
  ])
})

it.each<[Format.Format<object>, string, object]>([
  [Logs.apacheErrors(), "[Sat Mar 14 15:09:26 2026] [notice] [up]", { level: "notice", message: "[up]" }],
  [
    Logs.apacheErrors(),
    "[Sat Mar 14 15:09:26.000000 2026] [core:error] [pid 7:tid 8] [client 192.0.2.1:99] AH1: gone",
    { module: "core", level: "error", pid: 7, thread: "8", client: "192.0.2.1:99", message: "AH1: gone" }
  ],
  [Logs.nginxErrors({ zone: "Europe/Berlin" }), "2026/03/14 16:09:26 [warn] 7#8: *9 slow", { pid: 7, connection: 9 }],
  [
    Logs.syslog3164({ since: "2026-01" }),
    "<34>Mar 14 15:09:26 h su: a[1]: b",
    { priority: 34, program: "su", pid: undefined }
  ],
  [
    Logs.syslog3164({ since: "2026-01" }),
    "Mar 14 15:09:26 h Web Helper[7]:",
    { program: "Web Helper", pid: 7, message: "" }
  ],
  [
    Logs.syslog3164({ since: "2026-01" }),
    "Mar 14 15:09:26 h box[7] ([8]): up",
    { program: "box", message: "([8]): up" }
  ],
  [
    Logs.syslog3164({ since: "2026-01" }),
    "Mar 14 15:09:26 h -- MARK --",
    { program: undefined, message: "-- MARK --" }
  ],
  [Logs.syslog3164(), "2026-03-14T16:09:26.000000+01:00 h sshd[7]: up", { host: "h", pid: 7, message: "up" }],
  [
    Logs.syslog5424(),
    "<34>1 2026-03-14T15:09:26Z h su - ID4 - \ufeffup",
    { pid: undefined, data: undefined, message: "up" }
  ],
  [
    Logs.syslog5424(),
    '<3>1 2026-03-14T15:09:26Z - - - - [a b="\\] c"][d] [e]',
    { data: '[a b="\\] c"][d]', message: "[e]" }
  ]
])("reads a ready-made log (%#)", (format, line, fields) => {
  expect(parse(format, line)).toMatchObject([{ time, ...fields }])
})

it("follows syslog across New Year, and asks for the year that it lacks", () => {
  const lines = "Dec 31 23:59:59 h a: b\nJan  1 00:00:00 h c"
  expect(parse(Logs.syslog3164({ since: "2025-12" }), lines).map((own) => own.time - Date.UTC(2026, 0))).toEqual([
    -1000, 0
  ])
  expect(fault(Logs.syslog3164(), lines).message).toContain("`since")
})

describe("logfmt", () => {
  const format = Format.logfmt(
    Format.line("Hit", { ms: Field.int(), msg: Field.optional(Field.text()), hot: Field.optional(Field.boolean()) })
  )

  it("reads keys in any order, and prints those that have values", () => {
    const hits = parse(format, 'x="ms=1" msg="a \\"b\\"\\n\\u00e9" hot ms=2\nms=3 msg=C:\\new\nmsg="" ms=4')
    expect(hits.map(({ hot, msg }) => [msg, hot])).toEqual([
      ['a "b"\né', true],
      ["C:\\new", undefined],
      [undefined, undefined]
    ])
    expect(Format.toText(format, hits)).toBe('ms=2 msg="a \\"b\\"\\né" hot=true\nms=3 msg=C:\\new\nms=4\n')
  })

  it("refuses what it cannot be sure of", () => {
    expect(places(read(format, 'ms=1 ms=2\nms=1 msg="a\nms=1 msg="a"b\njust words\nms=x'))).toEqual([
      "InvalidSyntax 1:6",
      "UnclosedQuote 2:10",
      "InvalidSyntax 3:13",
      "InvalidSyntax 4:1",
      "InvalidField 5:4"
    ])
  })
})
