import { Field, Format, Machine, Pipeline, SortedMap, SortedSet } from "linemill"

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

interface Traffic {
  readonly clock: number
  readonly open: SortedMap.SortedMap<string, Visit>
  /** One entry for each open visit, at or before its end. It is moved up only when it falls due, not on every request. */
  readonly due: SortedSet.SortedSet<readonly [time: number, client: string]>
}

const initial: Traffic = { clock: -Infinity, open: SortedMap.empty(), due: SortedSet.empty() }

const joined = (a: Visit, b: Visit): Visit => ({
  _tag: "Visit",
  client: a.client,
  start: Math.min(a.start, b.start),
  end: Math.max(a.end, b.end),
  requests: a.requests + b.requests,
  bytes: a.bytes + b.bytes
})

/** Closes the visits that ended before `cutoff`, in order of end and then client. */
const closeBefore = (cutoff: number, { due, open }: Traffic): Omit<Traffic, "clock"> & { closed: Array<Visit> } => {
  const closed: Array<Visit> = []
  for (let first = SortedSet.first(due); first !== undefined && first[0] < cutoff; first = SortedSet.first(due)) {
    const [time, client] = first
    const visit = SortedMap.get(open, client)!
    due = SortedSet.remove(due, first)
    if (visit.end > time) due = SortedSet.add(due, [visit.end, client])
    else {
      open = SortedMap.remove(open, client)
      closed.push(visit)
    }
  }
  return { open, due, closed }
}

const machine = Machine.make(input, {
  initial,
  on: {
    Request: (before, { client, size = 0, time }) => {
      const clock = Math.max(before.clock, time)
      const { closed, due, open } = closeBefore(clock - IDLE, before)
      let visit: Visit = { _tag: "Visit", client, start: time, end: time, requests: 1, bytes: size }
      const after = SortedMap.update(open, client, (old) => (visit = old ? joined(old, visit) : visit))
      if (!Number.isSafeInteger(visit.bytes)) return Machine.reject({ _tag: "TooManyBytes", client })
      const isNew = visit.requests === 1
      return Machine.emitAll({ clock, open: after, due: isNew ? SortedSet.add(due, [time, client]) : due }, closed)
    }
  },
  finish: (traffic) => closeBefore(Infinity, traffic).closed
})

export default Pipeline.make({
  name: "visits",
  description: "Groups the requests of an access log into each client's visits",
  version: 1,
  input,
  machine,
  output
})
