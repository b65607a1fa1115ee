import { Field, Format } from "linemill"
import { midnight } from "../src/internal/format/field/time/calendar.ts"
import { describe, expect, it } from "vitest"
import { toMillis } from "../src/internal/format/field/duration.ts"
import { cell, refusal } from "./formats/cell.ts"
import { fault, parse, read, reader } from "./formats/read.ts"

const utc = (text: string) => Date.parse(`${text}Z`)

describe("with no pattern", () => {
  it.each([
    ["2026/03/14", "2026-03-14T00:00"],
    ["2026.3.4 9:05", "2026-03-04T09:05"],
    ["4.3.2026 15:09:26,5", "2026-03-04T15:09:26.500"],
    ["14. 03. 2026", "2026-03-14T00:00"],
    ["14 March 2026", "2026-03-14T00:00"],
    ["14-MAR-2026 15:09", "2026-03-14T15:09"],
    ["Sept. 1st, 2026 at 3pm", "2026-09-01T15:00"],
    ["Mar 14, 2026, 12:09:26\u202fAM", "2026-03-14T00:09:26"],
    ["2026-03-14 12:09 p.m.", "2026-03-14T12:09"],
    ["2026-03-14 15:09:26 UTC", "2026-03-14T15:09:26"],
    ["Sat, 14 Mar 2026 15:09:26 +0100", "2026-03-14T14:09:26"],
    ["Sat Mar 14 2026 15:09:26 GMT+0100 (Central European Standard Time)", "2026-03-14T14:09:26"],
    ["Sat Mar 14 15:09:26 UTC 2026", "2026-03-14T15:09:26"],
    ["14/Mar/2026:15:09:26 -0100", "2026-03-14T16:09:26"],
    ["20260314T150926Z", "2026-03-14T15:09:26"],
    ["2026年3月14日", "2026-03-14T00:00"],
    ["31.12.2016 23:59:60.5", "2016-12-31T23:59:59.999"]
  ])("a table reads %s", (text, time) => expect(cell(Field.timestamp(), text)).toBe(utc(time)))

  it.each([
    ["3/4/2026", '"%d/%m/%Y" or "%m/%d/%Y"'],
    ["3/14/2026 3:09 PM", 'the pattern "%m/%d/%Y %I:%M %p"'],
    ["14-03-2026 15:09:26", 'the pattern "%d-%m-%Y %H:%M:%S"'],
    ["14.03.26", 'two digits: give the field the pattern "%d.%m.%y" or "%y.%m.%d"'],
    ["Mar 14 15:09:26", "`since`"],
    ["1773500966", '"epoch"'],
    ["46095", "spreadsheet"],
    ["30.02.2026", "must be a time"],
    ["Mon, 14 Mar 2026", "must be a time"],
    ["2026-03-14 13:00 PM", "must be a time"],
    ["2026-03-14 15:09 CST", "`zone`"]
  ])("%s is refused with its cause", (text, cause) => expect(refusal(Field.timestamp(), text)).toContain(cause))
})

describe("patterns", () => {
  it.each([
    ["%y%m%d %H%M%S", "081109 203615", "2008-11-09T20:36:15"],
    ["%D %l:%M %p", "3/4/69 1:05 pm", "1969-03-04T13:05"],
    ["%F-%H.%M.%S.%f", "2005-06-03-15.42.50.675872", "2005-06-03T15:42:50.675"],
    ["%Y%m%d-%H:%M:%S:%L", "20171223-2:5:9:6", "2017-12-23T02:05:09.006"],
    ["%F %T,%L", "2017-12-23 02:05:09,6", "2017-12-23T02:05:09.600"],
    ["%F %T%.f%z", "2026-03-14 15:09:26+05:30", "2026-03-14T09:39:26"],
    ["%a %b %e %T %Y", "Sun Dec  4 04:47:44 2005", "2005-12-04T04:47:44"],
    ["%Y-%j", "2024-366", "2024-12-31T00:00"],
    ["%B %Y", "march 2026", "2026-03-01T00:00"]
  ])("%s reads %s", (pattern, text, time) => expect(cell(Field.timestamp(pattern), text)).toBe(utc(time)))

  it.each([
    ["%d/%m/%Y", "14/13/2026"],
    ["%d/%m/%Y", "14/03/26"],
    ["%d/%m/%Y", "14/03/2026 1"],
    ["%Y%m%d", "2026314"],
    ["%Y-%j", "2026-366"],
    ["%F %I %p", "2026-03-14 0 AM"],
    ["%d %b %Y", "14 Marc 2026"]
  ])("%s refuses %s", (pattern, text) =>
    expect(refusal(Field.timestamp(pattern), text)).toMatch(/^x must be a time like/)
  )

  it("prints as strftime does", () => {
    const time = utc("2026-07-04T03:05:06.078")
    const printed = ["%A, %B %-d, %Y %l:%M %p", "%a %b %e %T.%f %Z %y", "%Y-%j %R:%S%.f %:z %%"].map((pattern) =>
      Field.print(Field.timestamp(pattern, { zone: "America/New_York" }), time)
    )
    expect(printed).toEqual([
      "Friday, July 3, 2026 11:05 PM",
      "Fri Jul  3 23:05:06.078000 EDT 26",
      "2026-184 23:05:06.078 -04:00 %"
    ])
    expect(() => Field.print(Field.timestamp("%D"), utc("2070-01-01T00:00"))).toThrow("1969 to 2068")
  })

  it.each([
    ["yyyy-MM-dd", "strftime pattern"],
    ["%Y-%M-%d", "the day but not the month"],
    ["%F %H:%m", "%m is the month"],
    ["%F %I:%M", "%I and %p together"],
    ["%F %Q", "unknown directive %Q"],
    ["%b %e %T", "`since`"],
    ["%H:%M", "Field.timeOfDay"]
  ])("%s cannot be built", (pattern, cause) => expect(() => Field.timestamp(pattern)).toThrow(cause))
})

describe("zones", () => {
  const pattern = "%d.%m.%Y %H:%M"
  const berlin = Field.timestamp(pattern, { zone: "Europe/Berlin" })

  it("refuse by name a local time that happens twice or never, unless told which to take", () => {
    expect(refusal(berlin, "25.10.2026 02:30")).toMatch(/happens twice in Europe\/Berlin.*`disambiguation/)
    expect(refusal(berlin, "29.03.2026 02:00")).toMatch(/never happens in Europe\/Berlin.*`disambiguation/)
    const taken = (["earlier", "later"] as const).flatMap((disambiguation) =>
      ["25.10.2026 02:30", "29.03.2026 02:30"].map((text) =>
        cell(Field.timestamp(pattern, { zone: "Europe/Berlin", disambiguation }), text)
      )
    )
    expect(taken).toEqual(["2026-10-25T00:30", "2026-03-29T00:30", "2026-10-25T01:30", "2026-03-29T01:30"].map(utc))
  })

  it("give way to a time's own offset or abbreviation", () => {
    const field = Field.timestamp({ zone: "Europe/Berlin" })
    const texts = ["2026-10-25 03:30", "2026-10-25T02:30Z", "2026-10-25 02:30 CEST", "2026-10-25 02:30 CET"]
    expect(texts.map((text) => cell(field, text))).toEqual(
      ["02:30", "02:30", "00:30", "01:30"].map((own) => utc(`2026-10-25T${own}`))
    )
    expect(refusal(field, "2026-01-01 12:00 CEST")).toContain('not known as "CEST"')
    expect(Field.print(field, utc("2026-10-25T01:30"))).toBe("2026-10-25T02:30:00.000+01:00")
    expect(cell(Field.timestamp({ zone: "-03:30" }), "2026-01-01")).toBe(utc("2026-01-01T03:30"))
  })

  it.each([
    ["America/Sao_Paulo", "2018-02-16"],
    ["America/Sao_Paulo", "2018-11-02"],
    ["Australia/Lord_Howe", "2026-04-03"],
    ["Pacific/Apia", "2011-12-28"],
    ["Africa/Monrovia", "1972-01-05"],
    ["Europe/London", "1968-02-16"]
  ])("agree with Intl in %s around the change after %s", (zone, from) => {
    const field = Field.timestamp("%F %T", { zone })
    const clock = new Intl.DateTimeFormat("sv", { timeZone: zone, dateStyle: "short", timeStyle: "medium" })
    const times = Array.from({ length: 400 }, (_, index) => Date.parse(from) + index * 900_000)
    const texts = times.map((time) => clock.format(time))
    expect(times.map((time) => Field.print(field, time))).toEqual(texts)
    const { actions } = read(Format.delimited("|", Format.line("At", { at: field })), texts.join("\n"))
    const once = times.filter((_, index) => texts.indexOf(texts[index]!) === texts.lastIndexOf(texts[index]!))
    expect(actions.map(({ at }) => at)).toEqual(once)
  })

  it.each(["Europe/Berlim", "BST", "EST", ""])("%j is no zone", (zone) => {
    expect(() => Field.timestamp({ zone })).toThrow("IANA name")
  })
})

describe("times without a year", () => {
  const log = (options: { since: string; longGaps?: boolean }) =>
    Format.log("{at} {n}", Format.line("Entry", { at: Field.timestamp("%b %e %T", options), n: Field.int() }))
  const days = (options: Parameters<typeof log>[0], ...dates: Array<string>) =>
    read(
      log(options),
      dates.map((date) => `${date.slice(0, 6)} 12:00:00 ${date.slice(7) || 1}\n`).join("")
    ).actions.map(({ at }) => new Date(at).toISOString().slice(0, 10))

  it("run on across New Year, even out of order", () => {
    expect(
      days(
        { since: "2023-12", longGaps: true },
        "Dec 31",
        "Jan  1",
        "Dec 31",
        "Jan  1",
        "Feb 29",
        "Feb 10",
        "Dec  5",
        "Mar  1"
      )
    ).toEqual([
      "2023-12-31",
      "2024-01-01",
      "2023-12-31",
      "2024-01-01",
      "2024-02-29",
      "2024-02-10",
      "2024-12-05",
      "2025-03-01"
    ])
  })

  it.each([
    ["2026-03", ["Jun 14", "Jan  1", "Jun 15"], "2026-06-14 2026-06-15"],
    ["2026-03", ["Sep 30", "Jan  1", "Oct  1"], "2026-09-30 2026-10-01"],
    ["2026-03", ["Dec  5", "Jan  1", "Dec  6"], "2026-12-05 2027-01-01 2026-12-06"],
    ["2026-02", ["Feb 10", "Dec 31", "Feb 11"], "2026-02-10 2026-02-11"],
    ["2026-03", ["Jan  1", "Jun 14"], "2027-01-01"],
    [
      "2026-03",
      ["Mar  1", "Nov 30", "Jan  2", "Feb 28", "Apr  1"],
      "2026-03-01 2026-11-30 2027-01-02 2027-02-28 2027-04-01"
    ]
  ])("since %s, of %j, are %s", (since, dates, expected) => {
    expect(days({ since }, ...dates).join(" ")).toBe(expected)
  })

  it("are not moved by one line of any date", () => {
    const written = (day: number) => new Date(Date.UTC(2026, 0, day)).toUTCString().replace(/.{5}(..) (...).*/, "$2 $1")
    const readLog = reader(log({ since: "2026-01" }))
    for (let day = 1; day < 365; day += 13) {
      for (let stray = 1; stray <= 365; stray += 7) {
        const { actions } = readLog([day, stray, day].map((own, n) => `${written(own)} 00:00:00 ${n}\n`).join(""))
        for (const { at, n } of actions) if (n !== 1) expect(at).toBe(Date.UTC(2026, 0, day))
      }
    }
  })

  it("name the last good date, and the option, where the year is unclear", () => {
    const { message } = fault(log({ since: "2026-03" }), "Jun 14 12:00:00 1\nJan  1 00:00:07 2")
    expect(message).toMatch(/2026-06-14.*`longGaps: true`/)
  })

  it("are not moved by a bad line", () => {
    expect(days({ since: "2026-01" }, "Jul  1", "Jan  1 x", "Jul  2")).toEqual(["2026-07-01", "2026-07-02"])
    expect(fault(log({ since: "2026-01" }), "Feb 29 12:00:00 1").message).toContain("not on the calendar")
  })

  it("cannot be given a year alone, which files on either side of New Year would not share", () => {
    expect(() => log({ since: "2025" })).toThrow("the month in which the oldest file starts")
    expect(() => log({ year: 2025 } as never)).toThrow("year")
  })

  it("start, with `since`, in whichever year a file does", () => {
    expect(["Dec 28", "Jan  4"].flatMap((date) => days({ since: "2025-12" }, date))).toEqual([
      "2025-12-28",
      "2026-01-04"
    ])
  })
})

it("keeps microseconds and nanoseconds whole", () => {
  const nanos = 1773500966_123456789n
  const fields = [
    [Field.timestamp({ precision: "nanoseconds" }), "2026-03-14T15:09:26.123456789Z", nanos],
    [Field.timestamp({ precision: "microseconds" }), "1969-12-31T23:59:59.999999Z", -1n],
    [Field.timestamp("epoch", { precision: "nanoseconds" }), "1773500966.123456789", nanos],
    [Field.timestamp("epochNanos", { precision: "nanoseconds" }), "1773500966123456789", nanos],
    [Field.timeOfDay({ precision: "microseconds" }), "00:00:01.000002", 1_000_002n],
    [Field.duration({ precision: "nanoseconds" }), "1m0.000000001s", 60_000_000_001n]
  ] as const
  for (const [field, text, value] of fields)
    expect([cell(field, text), Field.print(field, value)]).toEqual([value, text])
  expect(cell(Field.timestamp("epochMicros"), "1773500966123456")).toBe(1773500966123)
})

it("reads a date, and no time of day with it but midnight", () => {
  const texts = ["2026-03-14", "14.3.2026", "2026-03-14 00:00:00", "2026-03-14T00:00:00+01:00"]
  expect(texts.map((text) => cell(Field.date(), text))).toEqual(texts.map(() => utc("2026-03-14T00:00")))
  expect(refusal(Field.date(), "2026-03-14 15:09")).toContain("which has a time of day")
  expect(() => Field.print(Field.date(), 1)).toThrow("midnight")
})

it("reads a time of day", () => {
  expect(["00:01", "0:01:01.5", "12:00 AM", "1pm"].map((text) => cell(Field.timeOfDay(), text))).toEqual([
    60_000, 61_500, 0, 46_800_000
  ])
  expect(refusal(Field.timeOfDay(), "24:00")).toMatch(/^x must be a time of day like 15:09:26/)
})

describe("durations", () => {
  it.each(["1h30m", "1.5 hours", "1 hour, 30 minutes", "01:30:00", "PT1H30M", "5400s", "0 days 01:30:00"])(
    "reads %s",
    (text) => {
      expect([cell(Field.duration(), text), toMillis(text, "`wait`")]).toEqual([5_400_000, 5_400_000])
    }
  )

  it("keeps fractions of a millisecond, and takes a bare number only with its unit", () => {
    expect(["-250µs", "1.234ms"].map((text) => cell(Field.duration(), text))).toEqual([-0.25, 1.234])
    expect(["90", "1:30"].map((text) => cell(Field.duration({ unit: "seconds" }), text))).toEqual([90_000, 90_000])
    for (const text of ["90", "1:30"]) expect(refusal(Field.duration(), text)).toContain("`unit")
    for (const text of ["P1M", "2 years"]) expect(refusal(Field.duration(), text)).toContain("no fixed length")
  })

  it.each([-1, 1.5, NaN, "5", "5 minuets", "-1s", "30m1h", "", "1us"])("%j is no option's length of time", (input) => {
    expect(() => toMillis(input, "`wait`")).toThrow("`wait` must be")
  })
})

it("a time's type finds its end in a log", () => {
  const line = Format.line("Entry", { at: Field.timestamp("%d %b %Y %R"), took: Field.duration(), rest: Field.rest() })
  expect(parse(Format.log("{at} {took} {rest}", line), "4 Mar 2026 9:05 1h 5m 7 men")).toMatchObject([
    { at: utc("2026-03-04T09:05"), took: 3_900_000, rest: "7 men" }
  ])
})

it("knows the calendar as Date does, in every year", () => {
  for (let year = 0; year <= 9999; year++) {
    for (const [month, day] of [
      [1, 1],
      [2, 29],
      [3, 1],
      [(year % 12) + 1, 31]
    ] as const) {
      const date = new Date(0)
      date.setUTCFullYear(year, month - 1, day)
      const expected = date.getUTCDate() === day ? date.getTime() : NaN
      if (!Object.is(midnight(year, month, day), expected)) expect.fail(`${year}-${month}-${day}`)
    }
  }
})
