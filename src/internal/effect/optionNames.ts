/** The options of each way to run. Skipping is spelled in three ways, so a wrong one is an easy slip. */
import { checkOptions } from "../text/options.ts"

const READING = ["encoding", "maxLineBytes"] as const
const MEMORY = ["memory", "stateDir"] as const
const SHARED = [...READING, ...MEMORY, "params", "compression"] as const
const WRITING = ["output", "outputCompression", "rejects", "checkpoint", "checkpointEvery"] as const
const FOLLOWING = ["follow", "idle", "acceptGap"] as const

const KNOWN = {
  "Format.parse": [...READING, "skip"],
  "Machine.transform": [...MEMORY, "skip"],
  "Pipeline.transform": [...READING, ...MEMORY, "params", "skip"],
  "Pipeline.render": [...READING, ...MEMORY, "params", "skip"],
  "Pipeline.iterate": [...SHARED, "onBadLine"],
  "Pipeline.run": [...SHARED, "onBadLine", ...WRITING],
  "Job.run": [...SHARED, "input", "onBadLines", ...WRITING, ...FOLLOWING, "sources", "countActions", "onProgress"],
  "Explain.trace": [...SHARED, "input", "onBadLines", "key", "lines", "outputMatches"],
  "Explain.diff": [...SHARED, "input", "oldParams", "newParams", "onError", "onProgress"],
  "Explain.shrink": [...SHARED, "input", "against", "againstParams", "onError", "onProgress"]
} as const

/** Gives the options back, or throws for one that would do nothing. */
export const checkRunOptions = <O extends object>(use: keyof typeof KNOWN, options: O): O => {
  const given = checkOptions<Record<string, any>>(use, options, KNOWN[use])
  if (given["skip"] !== undefined) {
    const sinks = use === "Machine.transform" ? ["diagnostics"] : ["diagnostics", "rejects"]
    if (!checkOptions(`\`skip\` of ${use}`, given["skip"], sinks).diagnostics)
      throw new TypeError(`\`skip\` of ${use} needs \`diagnostics\`, a sink for the reports of bad lines`)
  }
  if (given["lines"] !== undefined) checkOptions(`\`lines\` of ${use}`, given["lines"], ["from", "to"])
  if (KNOWN[use].some((name) => name === "input") && given["input"] === undefined)
    throw new TypeError(`${use} needs \`input\``)
  const unused = use === "Pipeline.run" && !("output" in given) && WRITING.find((name) => given[name] !== undefined)
  if (unused) throw new TypeError(`\`${unused}\` of ${use} needs \`output\``)
  return options
}
