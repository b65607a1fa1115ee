import { Aggregate, Field, Format, Pipeline, Window } from "linemill"

const path = Field.text()
const int = Field.int()

const input = Format.logfmt(
  Format.line("Request", { ts: Field.timestamp(), path, status: int, ms: int, user: Field.optional(Field.text()) })
)

const output = Format.jsonl(
  Format.line("Window", {
    start: Field.timestamp(),
    path,
    requests: int,
    errors: int,
    users: int,
    p50: int,
    p99: int,
    max: int
  })
)

export default Pipeline.make({
  name: "latency",
  description: "Requests, errors, users and response times of each path, window by window",
  version: 1,
  input,
  params: { seconds: Field.int({ min: 1, default: 60 }) },
  order: { by: "ts", lateness: "10 seconds" },
  machine: ({ seconds }) =>
    Window.tumbling(input, {
      key: "path",
      time: "ts",
      size: seconds * 1000,
      aggregate: {
        requests: Aggregate.count(),
        errors: Aggregate.count(({ status }) => status >= 500),
        users: Aggregate.distinct("user"),
        p50: Aggregate.percentile("ms", 50),
        p99: Aggregate.percentile("ms", 99),
        max: Aggregate.max("ms")
      },
      tag: "Window"
    }),
  output
})
