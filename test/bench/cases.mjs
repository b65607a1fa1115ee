// What is compared with what, on which input, and against which targets. A case's first row is its baseline.
import * as by from "./contenders.mjs"
import { lead, memory, peak, speed, time } from "./goals.mjs"

const M = 1_000_000
const CORE = ["sushi", "bureaucracy", "lucky-draw"]
const CONTEST_LINES = { sushi: 5005, bureaucracy: 200_000, "lucky-draw": 200_000 }

const SHAPES = {
  sushi: ["write-heavy", "common-prefixes", "non-ascii", "crlf", "huge-vocabulary"],
  bureaucracy: ["write-heavy", "sorted-keys", "common-prefixes", "non-ascii", "crlf", "huge-vocabulary"],
  "lucky-draw": ["write-heavy", "sorted-keys", "crlf", "one-holder"]
}

const size = (lines) => (lines >= M ? `${lines / M}M` : lines.toLocaleString("en-US"))

const row = (contender, ...goals) => ({ ...contender, goals })

/** A contender that reads a variant of its case's input. */
const reading = (input, contender, name = contender.name) => ({ ...contender, input, name })

const compare = (input, ...rows) => ({
  name: [input.pipeline, size(input.lines), input.shape, input.gzip && "gzipped"].filter(Boolean).join(" "),
  input,
  rows
})

const againstPeers = (input, ...peers) => compare(input, row(by.linemill), ...peers)

const core = (input, { readline = lead(), effect = lead(), mawk = lead(), stl = lead() } = {}) =>
  againstPeers(input, row(by.readline, readline), row(by.effect, effect), row(by.mawk, mawk), row(by.stl, stl))

const interfaces = (input, ...more) =>
  compare(
    input,
    row(by.linemill),
    row(by.ownFile, time(1.25)),
    row(by.streamApi, time(1.15)),
    row(by.promiseApi, time()),
    ...more
  )

const stationStats = (shape) =>
  againstPeers(
    { pipeline: "station-stats", lines: 10 * M, shape },
    ...[by.stationStatsScript, by.mawk, by.miller].map((peer) => row(peer, lead(2)))
  )

const growingState = (input) => compare(input, row(by.readline), row(by.linemill, memory(1, 0.5)))

const sushi = { pipeline: "sushi", lines: 3 * M }
const orderBook = { pipeline: "order-book", lines: 3 * M }
const orderBookJsonl = { pipeline: "order-book-jsonl", lines: 3 * M }

export const groups = {
  core: [
    ...CORE.map((pipeline) =>
      core(
        { pipeline, lines: 10 * M },
        { readline: lead(2), effect: lead(4), mawk: lead(1, 2), stl: lead(undefined, 1) }
      )
    ),
    ...CORE.map((pipeline) => core({ pipeline, lines: M }, { readline: lead(1, 2) })),
    ...CORE.map((pipeline) => core({ pipeline, lines: CONTEST_LINES[pipeline] }))
  ],

  shapes: CORE.flatMap((pipeline) =>
    SHAPES[pipeline].map((shape) => againstPeers({ pipeline, lines: 3 * M, shape }, row(by.readline, lead(1, 2))))
  ),

  interfaces: [
    ...CORE.map((pipeline) => interfaces({ pipeline, lines: 10 * M }, row(by.iterableApi, time()))),
    interfaces(orderBookJsonl, row(by.piped, time())),
    compare({ pipeline: "station-stats", lines: 10 * M }, row(by.linemill), row(by.composed, time()))
  ],

  "start-up": [
    {
      ...compare(
        { pipeline: "sushi", lines: 1 },
        row(by.bareNode),
        row(by.linemill, time(2.5, 2)),
        row(by.ownFile, time())
      ),
      name: "two lines",
      // Runs this short are noisy, and a wrapper's own start-up would flatter the ratio.
      repeat: 10,
      skipMemory: true
    }
  ],

  memory: [
    {
      ...compare(
        sushi,
        row({ ...by.linemill, name: "linemill, 3M lines" }, peak(128, 80)),
        row(reading({ lines: 30 * M }, by.linemill, "linemill, 30M lines"), peak(128, 80), memory(1.1))
      ),
      name: "sushi"
    },
    growingState({ pipeline: "bureaucracy", lines: 3 * M }),
    growingState({ pipeline: "bureaucracy", lines: 3 * M, shape: "huge-vocabulary" }),
    growingState({ pipeline: "lucky-draw", lines: 3 * M })
  ],

  formats: [
    againstPeers({ pipeline: "ordered-set", lines: 500_000 }, row(by.orderedSetScript, lead(1))),
    stationStats(),
    stationStats("10000-stations"),
    compare(
      { pipeline: "station-stats", lines: 10 * M, shape: "fixed-width" },
      row(by.fixedWidth),
      row(by.sliceScript, lead(1))
    ),
    againstPeers(orderBook, row(by.splitScript, lead(1)), row(by.csvParseScript, lead(2))),
    againstPeers(orderBookJsonl, row(by.jsonScript, lead(1, 2))),
    againstPeers({ pipeline: "visits", lines: 2 * M }, row(by.regexScript, lead(1, 2)))
  ],

  "bad-lines": [
    compare(
      sushi,
      row({ ...by.linemill, name: "a clean file" }),
      ...[by.skipping("human"), by.skipping("json"), by.check].map((contender) =>
        row(reading({ shape: "all-bad" }, contender), speed(0.2))
      )
    )
  ],

  gzip: [
    compare(
      sushi,
      row(by.toFile),
      row(reading({ gzip: true }, by.toFile, "`.gz` input"), time()),
      row(by.toGzip, time())
    ),
    againstPeers({ ...sushi, gzip: true }, row(by.gunzipReadline, lead(1)))
  ],

  checkpoint: ["bureaucracy", "sushi"].map((pipeline) =>
    compare({ pipeline, lines: 10 * M }, row(by.toFile), row(by.checkpointed, time(1.15)))
  ),

  jobs: [
    compare(orderBook, row(by.linemill), row(by.twoJobs, speed(1.4, 1.8))),
    compare({ pipeline: "station-stats", lines: 10 * M }, row(by.linemill), row(by.twoJobs, speed(1)))
  ]
}
