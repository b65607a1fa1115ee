import { Field, Format, Machine, Pipeline } from "linemill"

const client = Field.word()

// The common log format, or the combined one with anything after it. Proxies may follow the client's address.
const input = Format.log(
  '{client}{?,{}?} {} {} [{time}] "{}" {status} {size}{? "{}" "{}"{? {}?}?}',
  Format.line("Request", {
    client,
    time: Field.timestamp("apache"),
    status: Field.int({ min: 0, max: 999 }),
    size: Field.optional(Field.int({ min: 0 }), { marker: "-" })
  })
)

const time = Field.timestamp("iso")
const output = Format.jsonl(
  Format.line("Visit", { client, start: time, end: time, requests: Field.int(), bytes: Field.int() })
)

type Visit = Format.Action<typeof output>

const IDLE = 30 * 60 * 1000

const machine = Machine.keyed(input, {
  key: "client",
  time: "time",
  initial: Machine.state<Visit | undefined>(undefined),
  on: {
    Request: (visit, { client, size = 0, time }) => {
      const { bytes, end, requests, start } = visit ?? { start: time, end: time, requests: 0, bytes: 0 }
      if (!Number.isSafeInteger(bytes + size)) return Machine.reject({ _tag: "TooManyBytes", client })
      const [first, last] = [Math.min(start, time), Math.max(end, time)]
      return Machine.next({
        _tag: "Visit",
        client,
        start: first,
        end: last,
        requests: requests + 1,
        bytes: bytes + size
      })
    }
  },
  deadline: (visit) => visit && visit.end + IDLE + 1,
  onDeadline: (visit) => Machine.emit(undefined, visit!),
  drop: (visit) => visit === undefined,
  drain: true
})

export default Pipeline.make({
  name: "visits",
  description: "Groups the requests of an access log into each client's visits",
  version: 2,
  input,
  machine,
  output
})
