// What is compared with what, on which input, and against which targets. A case is an input and its rows, and a
// contender that is in several of them is measured once. `anyOrder` compares outputs as bags of lines.
import { api, bareNode, describing, linemill, mawk, script, stl } from "./contenders.mjs"
import { csv, duckdb, duckdbNexmark, flinkNexmark, jsonl } from "./engines.mjs"
import { anonymousMemory, anonymousPeak, memory, peak, processorSpeed, seconds, speed, time } from "./goals.mjs"
import { queries } from "./nexmark/queries.mjs"

const M = 1_000_000
const CONTESTS = ["sushi", "bureaucracy", "lucky-draw"]

const row = (ours, other, goal, label) => ({ ours, other, goal, label })

const on = (workload, lines, shape) => ({ workload, lines, shape })

const nameOf = ({ lines, shape, workload }) => [workload, `${lines / M}M`, shape].filter(Boolean).join(" ")

const compare = (input, rows, more) => ({ name: nameOf(input), input, rows, ...more })

const plain = linemill()
const twoJobs = linemill({ flags: ["--jobs", "2"] })
const toFile = linemill({ name: "`-o`", flags: ["-o", "out"] })
const RECONCILE = { ledger: "ledger.csv", processor: "processor.jsonl" }
const sales = (syntax, more) => linemill({ pipeline: `pipelines/sales/${syntax}.ts`, ...more })

const stations = (file) =>
  `SELECT printf('%s=%.1f/%.1f/%.1f', station, min(t), floor(round(sum(t) * 10) / count(*) + 0.5)::BIGINT / 10, max(t))
   FROM ${csv(file, "station STRING, t DOUBLE", "header = false, delim = ';', quote = ''")} GROUP BY station`

const totals = (from) =>
  duckdb((file) => `SELECT shop, count(*), printf('%.2f', sum(amount)) FROM ${from(file)} GROUP BY shop`)

const SALE = "id BIGINT, time TIMESTAMP, shop STRING, product STRING, quantity INT, amount DOUBLE, note STRING"

const sums = [
  compare(on("station-stats", 10 * M), [
    row(plain, duckdb(stations), speed(1.5, 2)),
    row(plain, script("station-stats.mjs"), speed()),
    row(plain, mawk, speed()),
    row(twoJobs, duckdb(stations, { name: "DuckDB, 2 threads", threads: 2 }), speed(1, 2), "2 jobs")
  ]),
  compare(on("station-stats", 10 * M, "10000-stations"), [row(plain, duckdb(stations), speed())]),
  ...Object.entries({ csv: (file) => csv(file, SALE), jsonl: (file) => jsonl(file, "shop STRING, amount DOUBLE") }).map(
    ([syntax, from]) => {
      const ours = sales(syntax)
      return compare(on("sales", 5 * M, syntax), [
        row(ours, totals(from), speed(0.8, 1.5)),
        row(ours, script("sales.mjs", syntax), speed())
      ])
    }
  )
].map((own) => ({ ...own, anyOrder: true }))

/** Speed, and memory too where the state grows with the input. */
const beside = (peer, goal, grows) => [row(plain, peer, goal), ...(grows ? [row(plain, peer, memory(1, 0.5))] : [])]

const orderBook = (workload, peer) =>
  compare(on(workload, 3 * M), [row(plain, peer, speed(1, 2)), row(twoJobs, peer, speed(1.5, 2), "2 jobs")])

const machines = [
  ...CONTESTS.map((name) =>
    compare(on(name, 10 * M), [
      ...beside(script("readline.mjs", name), speed(2), name !== "sushi"),
      row(plain, stl, speed(undefined, 1))
    ])
  ),
  orderBook("order-book", script("order-book.mjs", "split")),
  orderBook("order-book-jsonl", script("order-book.mjs", "json")),
  compare(on("visits", 2 * M), beside(script("visits.mjs"), speed(1.5, 3))),
  compare(on("latency", 3 * M), beside(script("latency.mjs"), speed(1.5, 3))),
  compare(on("reconcile", 3 * M), [row(linemill({ inputs: RECONCILE }), script("reconcile.mjs"), speed(1.5, 3))])
]

const SHAPES = {
  sushi: [undefined, "write-heavy", "common-prefixes", "non-ascii", "crlf", "huge-vocabulary"],
  bureaucracy: [undefined, "write-heavy", "sorted-keys", "common-prefixes", "non-ascii", "crlf", "huge-vocabulary"],
  "lucky-draw": [undefined, "write-heavy", "sorted-keys", "crlf", "one-holder"]
}

const shapes = [
  ...CONTESTS.flatMap((name) =>
    SHAPES[name].map((shape) => {
      const grows = name !== "sushi" && /heavy|huge/.test(shape)
      return compare(on(name, grows ? 3 * M : M, shape), beside(script("readline.mjs", name), speed(1, 2), grows))
    })
  ),
  compare(on("ordered-set", M / 2), beside(script("ordered-set.mjs"), speed(1, 2))),
  ...["bigint", "tuple", "long-string"].map((shape) => {
    const [pipeline, peer] = [`pipelines/keys/${shape}.ts`, script("keys.mjs", shape)]
    return compare(on("keys", M, shape), [
      row(linemill({ pipeline }), peer, speed(1), "keyed"),
      row(linemill({ pipeline, flags: ["--param", "map=true"] }), peer, speed(1), "SortedMap")
    ])
  })
]

const asOneFile = (pipeline) => linemill({ name: "one sorted file", pipeline, input: { shape: "sorted" } })
const merging = (name, pipeline) =>
  compare(on("latency", 3 * M, "100-files"), [row(linemill({ pipeline }), asOneFile(pipeline), time(1.5, 1.2))], {
    name
  })

const clean = linemill({ name: "a plain file" })

const reading = [
  ...["logfmt", "fixed-width", "multiline", "json-array"].map((syntax) =>
    compare(on("sales", 2 * M, syntax), [row(sales(syntax), script("sales.mjs", syntax), speed())])
  ),
  compare(on("sales", 5 * M, "zoned"), [
    row(sales("zoned"), sales("iso", { name: "ISO times", input: { shape: "csv" } }), time(1.5))
  ]),
  merging("latency 3M in 100 files"),
  merging("a count of the same", "pipelines/merged.ts"),
  compare(on("sushi", 3 * M), [
    row(linemill({ input: { gzip: true } }), clean, time(), "gzipped"),
    row(
      linemill({ flags: ["--on-error", "skip"], input: { shape: "all-bad" }, apart: true, exitCode: 3 }),
      clean,
      time(5),
      "every line bad and reported"
    )
  ])
]

const flat = (workload, more) => {
  const large = linemill({ ...more, input: { lines: 30 * M } })
  const rows = [row(large, linemill({ ...more, name: "3M lines" }), memory(1.1)), row(large, undefined, peak(100))]
  return compare(on(workload, 3 * M), rows, { name: `${workload} 30M` })
}

const gigabyte = describing({ lines: 16 * M })

const bounded = [
  flat("sushi"),
  flat("latency"),
  flat("reconcile", { inputs: RECONCILE }),
  compare(
    on("sales", 5 * M, "csv"),
    [row(gigabyte, undefined, seconds(30)), row(gigabyte, { ...describing(), name: "a third of it" }, memory())],
    { name: "`new --from`, 1 GB of CSV" }
  )
]

const counting = (name, budget, input) =>
  linemill({ name, pipeline: "pipelines/ids.ts", flags: ["--memory", budget], input })

const ids = (file) => `SELECT id || ' ' || count(*) FROM ${csv(file, "id STRING", "header = false")} GROUP BY id`

const tenthInMemory = (shape, lines, goal) =>
  compare(on("ids", lines, shape), [row(counting("linemill", "48M"), counting("all in memory", "3G"), goal)], {
    name: `2M keys, a tenth in memory, ${shape}`
  })

const manyKeys = (input) => ({
  label: `${input.lines / M}M`,
  ours: counting(`${input.lines / M}M keys`, "512M", input),
  duck: { ...duckdb(ids, { memory: "512MiB" }), input }
})

const [tenMillion, thirtyMillion] = [{ lines: 10 * M }, { lines: 30 * M, long: true }].map(manyKeys)

const disk = [
  tenthInMemory("uniform", 10 * M, time(4, 2)),
  tenthInMemory("skewed", 20 * M, time(2, 1.3)),
  compare(
    on("ids", 10 * M),
    [
      ...[tenMillion, thirtyMillion].flatMap(({ duck, label, ours }) => [
        row(ours, duck, speed(), `${label} keys`),
        row(ours, duck, anonymousPeak(700), `${label} keys`)
      ]),
      row(thirtyMillion.ours, tenMillion.ours, anonymousMemory(1.1), "30M keys")
    ],
    { name: "`--memory 512M`", anyOrder: true }
  )
]

const checkpointing = (flags, label) =>
  row(
    linemill({ flags: [...flags, "-o", "out", "--checkpoint", "saved"] }),
    linemill({ name: "no checkpoint", flags: [...flags, "-o", "out"] }),
    time(1.1),
    label
  )

const command = linemill({ name: "`run`" })
const tracing = (...flags) => linemill({ use: "trace", flags, apart: true })

const features = [
  // Long enough to save on the way, and not only at the end.
  compare(on("order-book", 8 * M), [
    checkpointing([], "checkpoints"),
    checkpointing(["--jobs", "2"], "the same, 2 jobs")
  ]),
  compare(on("sushi", 10 * M), [
    row(api("Streams", "stream.mjs"), command, time(1.15), "Streams"),
    row(api("Promises", "promise.mjs"), command, time(), "Promise API"),
    row(tracing("--output-matches", "nothing"), command, time(), "`trace`, nothing shown")
  ]),
  compare(on("bureaucracy", 10 * M), [row(api("Streams", "stream.mjs"), command, time(1.15), "Streams")]),
  compare(on("station-stats", 10 * M), [row(tracing("--key", "nowhere"), command, time(), "`trace`, nothing shown")]),
  compare(
    on("sushi", 1),
    [
      row(plain, bareNode, time(3)),
      row(toFile, bareNode, time(3), "`-o`"),
      row(linemill({ pipeline: "../../pipelines/sushi.ts" }), bareNode, time(), "a user's file")
    ],
    { name: "two lines", brief: true }
  )
]

const nexmarkQueries = Object.entries(queries).map(([name, query]) => {
  const inputs = Object.fromEntries(query.reads.map((own) => [own, `${own}.csv`]))
  const ours = linemill({ pipeline: `nexmark/${name}.ts`, inputs })
  const rows = [duckdbNexmark(query), flinkNexmark(query)].map((peer) => row(ours, peer, processorSpeed()))
  return compare(on("nexmark", 10 * M), rows, { name: `${name} ${query.title}`, anyOrder: true })
})

const nexmark = [
  { ...nexmarkQueries[1], name: "start-up: q4 on 1,000 events", input: on("nexmark", 1000) },
  ...nexmarkQueries
]

const geometricMean = (results) => ({
  name: results[0].name,
  problem: results.find(({ problem }) => problem)?.problem,
  processorSeconds: results.reduce((product, own) => product * own.processorSeconds, 1) ** (1 / results.length)
})

const nexmarkMeans = (rows) =>
  Object.entries({ DuckDB: processorSpeed(undefined, 1), Flink: processorSpeed(2, 5) }).map(([peer, goal]) => {
    const own = rows.filter(({ other, work }) => other.name === peer && work.startsWith("q"))
    const [ours, other] = ["ours", "other"].map((side) => geometricMean(own.map((result) => result[side])))
    return { work: "Nexmark, geometric mean", goal, ours, other }
  })

export const groups = { sums, machines, shapes, reading, nexmark, bounded, disk, features }

/** Rows that sum up those of a group. */
export const summaries = { nexmark: nexmarkMeans }
