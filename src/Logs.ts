/** Ready-made formats for the logs of web servers, and for syslog. */
import * as Field from "./Field.ts"
import * as Format from "./Format.ts"
import { addressList, askingForYear, structuredData } from "./internal/format/syntax/logFields.ts"
import type { Count, Precision } from "./internal/format/field/time/precision.ts"
import { checkOptions } from "./internal/text/options.ts"

const orDash = <A>(field: Field.Field<A>): Field.Field<A | undefined> => Field.optional(field, { marker: "-" })

const count = (): Field.Field<number> => Field.int({ min: 0 })
const message = (): Field.Field<string> => Field.text({ allowEmpty: true })
const priority = (): Field.Field<number> => Field.int({ min: 0, max: 191 })

export interface ZoneOption {
  /** The IANA zone that the log's times are local to. The default is UTC. */
  readonly zone?: string | undefined
}

export interface Request {
  readonly _tag: "Request"
  /** `example.com:443`, where lines start with one. */
  readonly host: string | undefined
  /** Of a list of forwarded addresses, the first. */
  readonly client: string
  /** The rest of that list. */
  readonly proxies: string | undefined
  readonly ident: string | undefined
  readonly user: string | undefined
  readonly time: number
  /** `GET /cart HTTP/1.1`, or whatever else the client sent. */
  readonly request: string
  readonly status: number
  readonly size: number | undefined
  readonly referer: string | undefined
  readonly agent: string | undefined
  /** The addresses that nginx's stock configuration logs after the agent. */
  readonly forwardedFor: string | undefined
  /** Any further fields, as they stand. */
  readonly extra: string | undefined
}

/** An Apache or nginx access log: the common format, or the combined one with anything after it. */
export const access = (): Format.Format<Request> => {
  const template =
    '{client}{?,{? ?}{proxies}?} {ident} {user} [{time}] "{request}" {status} {size}' +
    '{? "{referer}" "{agent}"{? "{forwardedFor}"?}{? {extra}?}?}'
  const request = Format.line("Request", {
    host: Field.optional(Field.word({ pattern: /[\w.-]+:\d+/, expected: "a host and port" })),
    client: Field.word({ pattern: /[^,]+/, expected: "an address" }),
    proxies: Field.optional<string>({ shape: addressList() }),
    // An address here means that the line starts with a host.
    ident: orDash(Field.word({ pattern: /[a-z_][\w-]*/i, expected: "a login name" })),
    user: orDash(Field.text()),
    time: Field.timestamp("apache"),
    request: message(),
    status: Field.int({ min: 0, max: 999 }),
    size: orDash(count()),
    referer: orDash(Field.text()),
    agent: orDash(Field.text()),
    forwardedFor: orDash<string>({ shape: addressList() }),
    extra: Field.optional(Field.text())
  })
  return Format.log([template, `{host} ${template}`], request, { escapes: "full" })
}

export interface ApacheError {
  readonly _tag: "Error"
  readonly time: number
  readonly module: string | undefined
  readonly level: string
  readonly pid: number | undefined
  readonly thread: string | undefined
  readonly client: string | undefined
  readonly message: string
}

/** Apache's error log, of 2.4 or of 2.2. */
export const apacheErrors = (options: ZoneOption = {}): Format.Format<ApacheError> => {
  const { zone = "UTC" } = checkOptions("Logs.apacheErrors", options, ["zone"])
  const name = Field.word({ pattern: /[\w-]+/, expected: "a name" })
  return Format.log(
    "[{time}] [{?{module}:?}{level}] {?[pid {pid}{?:tid {thread}?}] ?}{?[client {client}] ?}{message}",
    Format.line("Error", {
      time: Field.timestamp("%a %b %d %H:%M:%S%.f %Y", { zone }),
      module: Field.optional(name),
      level: name,
      pid: Field.optional(count()),
      thread: Field.optional(name),
      client: Field.optional(Field.word()),
      message: message()
    })
  )
}

export interface NginxError {
  readonly _tag: "Error"
  readonly time: number
  readonly level: string
  readonly pid: number
  readonly thread: number
  readonly connection: number | undefined
  readonly message: string
}

/** nginx's error log. */
export const nginxErrors = (options: ZoneOption = {}): Format.Format<NginxError> => {
  const { zone = "UTC" } = checkOptions("Logs.nginxErrors", options, ["zone"])
  return Format.log(
    "{time} [{level}] {pid}#{thread}: {?*{connection} ?}{message}",
    Format.line("Error", {
      time: Field.timestamp("%Y/%m/%d %H:%M:%S", { zone }),
      level: Field.word(),
      pid: count(),
      thread: count(),
      connection: Field.optional(count()),
      message: message()
    })
  )
}

export interface PrecisionOption<P extends Precision> {
  /** With `"microseconds"` or `"nanoseconds"`, `time` is a `bigint` of those. */
  readonly precision?: P
}

export interface Syslog3164Options<P extends Precision = "milliseconds"> extends ZoneOption, PrecisionOption<P> {
  /** For times like `Mar 14 15:09:26`: the month in which the oldest file starts. Without it, times are ISO. */
  readonly since?: string | undefined
  /** With `since`: months may pass between lines. */
  readonly longGaps?: boolean
}

export interface Syslog3164<Time = number> {
  readonly _tag: "Entry"
  /** Eight times the facility, plus the severity. Files seldom have it. */
  readonly priority: number | undefined
  readonly time: Time
  readonly host: string
  readonly program: string | undefined
  readonly pid: number | undefined
  readonly message: string
}

/**
 * BSD syslog (RFC 3164), as in `/var/log/syslog` and `auth.log`.
 *
 * @example
 * Logs.syslog3164({ since: "2026-03", zone: "Europe/Berlin" }) // Mar 14 15:09:26 web1 sshd[71]: Connection closed
 */
export const syslog3164 = <P extends Precision = "milliseconds">(
  options: Syslog3164Options<P> = {}
): Format.Format<Syslog3164<Count<P>>> => {
  const {
    since,
    zone = "UTC",
    ...rest
  } = checkOptions("Logs.syslog3164", options, ["since", "longGaps", "zone", "precision"])
  const time: Field.Field<Count<P>> =
    since === undefined
      ? { shape: askingForYear(Field.timestamp<P>("iso", { ...rest, zone }).shape) }
      : Field.timestamp<P>("%b %e %H:%M:%S", { ...rest, since, zone })
  const entry = Format.line("Entry", {
    priority: Field.optional(priority()),
    time,
    host: Field.word(),
    program: Field.optional(Field.text({ pattern: /[^[:]{1,64}/, expected: "a program's name" })),
    pid: Field.optional(count()),
    message: message()
  })
  const rests = ["{program}{?[{pid}]?}: {message}", "{program}[{pid}] {message}", "{message}"]
  return Format.log(
    rests.map((rest) => `{?<{priority}>?}{time} {host} ${rest}`),
    entry
  )
}

export interface Syslog5424<Time = number> {
  readonly _tag: "Entry"
  /** Eight times the facility, plus the severity. */
  readonly priority: number
  readonly time: Time | undefined
  readonly host: string | undefined
  readonly program: string | undefined
  readonly pid: string | undefined
  readonly messageId: string | undefined
  /** The structured data, as it stands: `[origin ip="192.0.2.1"]`. */
  readonly data: string | undefined
  readonly message: string
}

/** The syslog protocol's own lines (RFC 5424). */
export const syslog5424 = <P extends Precision = "milliseconds">(
  options: PrecisionOption<P> = {}
): Format.Format<Syslog5424<Count<P>>> =>
  Format.log(
    // A byte-order mark before the message says that it is UTF-8.
    "<{priority}>1 {time} {host} {program} {pid} {messageId} {data} {?\ufeff?}{message}",
    Format.line("Entry", {
      priority: priority(),
      time: orDash(Field.timestamp<P>(checkOptions("Logs.syslog5424", options, ["precision"]))),
      host: orDash(Field.word()),
      program: orDash(Field.word()),
      pid: orDash(Field.word()),
      messageId: orDash(Field.word()),
      data: orDash<string>({ shape: structuredData() }),
      message: message()
    })
  )
