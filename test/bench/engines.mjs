// DuckDB and Flink as contenders. Neither is asked to sort its rows, so cases with them set `anyOrder`.
import { execFileSync } from "node:child_process"
import { copyFileSync, existsSync, mkdirSync, readdirSync } from "node:fs"
import { delimiter, join } from "node:path"
import { onPath, peer, peerFile } from "./contenders.mjs"
import { TABLES } from "./nexmark/queries.mjs"

const literal = (text) => `'${text.replaceAll("'", "''")}'`

/** DuckDB's table function for a file, with its columns, `"name TYPE, …"`, given so that it need not guess. */
const reader = (name, file, columns, options) =>
  `${name}(${literal(file)}, columns = {${columns.replaceAll(/(\w+) (\w+)/g, "$1: '$2'")}}, ${options})`

export const csv = (file, columns, options = "header = true") =>
  reader("read_csv", file, columns, `auto_detect = false, ${options}`)

export const jsonl = (file, columns) => reader("read_json", file, columns, "format = 'newline_delimited'")

/** `query` gives the SQL for the input's path. */
export const duckdb = (query, { memory, name = "DuckDB", threads = 1 } = {}) =>
  peer(
    name,
    ({ file }) => [
      "duckdb",
      "-bail",
      "-c",
      `SET threads = ${threads}; SET preserve_insertion_order = false; ${memory ? `SET memory_limit = '${memory}';` : ""}
       COPY (${query(file)}) TO 'out' (FORMAT csv, HEADER false, QUOTE '')`
    ],
    { installed: onPath("duckdb"), output: "out" }
  )

export const duckdbNexmark = ({ reads, sql }) =>
  duckdb((folder) => {
    const tables = reads.map(
      (name) => `${name} AS NOT MATERIALIZED (FROM ${csv(join(folder, `${name}.csv`), TABLES[name])})`
    )
    return `WITH ${tables.join(", ")} ${sql}`
  })

const { FLINK_HOME } = process.env

// The figure is processor time, of which one slot and a throughput collector take least. Nothing is checkpointed.
const FLINK_SETTINGS = [
  "parallelism.default=1",
  "pipeline.object-reuse=true",
  "taskmanager.memory.managed.size=4g",
  "taskmanager.memory.network.min=256m",
  "taskmanager.memory.network.max=256m",
  // Stages hand rows on in memory, and not through files.
  "execution.batch-shuffle-mode=ALL_EXCHANGES_PIPELINED",
  "jobmanager.scheduler=Default",
  ...["rest.address", "rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host"].map(
    (key) => `${key}=127.0.0.1`
  )
]

const JAVA_OPTIONS = [
  "-XX:+UseParallelGC",
  "-Xmx6g",
  ...["lang", "util", "time", "nio"].map((name) => `--add-opens=java.base/java.${name}=ALL-UNNAMED`)
]

/** Builds the launcher once, beside the working directory, which is emptied for every run. */
const flinkClasspath = (folder) => {
  const [built, lib] = [join(folder, "..", "flink"), join(FLINK_HOME, "lib")]
  const jars = readdirSync(lib).filter((name) => name.endsWith(".jar"))
  const dist = jars.find((name) => name.startsWith("flink-dist"))
  const classpath = [built, ...jars.map((name) => join(name === dist ? built : lib, name))].join(delimiter)
  if (!existsSync(built)) {
    mkdirSync(built)
    copyFileSync(join(lib, dist), join(built, dist))
    execFileSync("javac", ["-proc:none", "-cp", classpath, "-d", built, peerFile("FlinkSql.java")])
    execFileSync("java", ["-cp", built, "WithoutWebUi", join(built, dist)])
  }
  return classpath
}

const inFiles = (path, option) =>
  `WITH ('connector' = 'filesystem', 'path' = ${literal(path)}, 'format' = 'csv', 'csv.${option}' = 'true')`

/** Batch mode is Flink's own for files, and gives final rows where a stream would give every revision of them. */
export const flinkNexmark = ({ flink, reads, ...shared }) => {
  const { mode = "batch", sql } = flink ?? shared
  const clock =
    mode === "batch"
      ? ""
      : ", event_time AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR event_time AS event_time - INTERVAL '4' SECOND"
  return peer(
    "Flink",
    ({ file, folder }) => [
      "java",
      ...JAVA_OPTIONS,
      `-Djava.io.tmpdir=${folder}`,
      "-cp",
      flinkClasspath(folder),
      "FlinkSql",
      ...FLINK_SETTINGS,
      `execution.runtime-mode=${mode}`,
      ...reads.map(
        (name) =>
          `CREATE TABLE ${name} (${TABLES[name]}${clock}) ${inFiles(join(file, `${name}.csv`), "allow-comments")}`
      ),
      `CREATE TABLE answer ${inFiles(join(folder, "out"), "disable-quote-character")} AS ${sql}`
    ],
    { installed: () => FLINK_HOME !== undefined, output: "out" }
  )
}
