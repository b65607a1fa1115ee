import * as Path from "node:path"
import { fileURLToPath } from "node:url"

const internal =
  /node:internal|\bdist[/\\](command\.cjs|src[/\\])|node_modules[/\\]effect[/\\]|eval at |data:text|running:/

/** The frames of an error's stack that lie in the user's code, each on a line of its own. */
export const userStack = (error: unknown): string =>
  (error instanceof Error ? (error.stack ?? "") : "")
    .split("\n")
    .filter(
      (frame) =>
        /^ {4}at .*:\d+:\d+\)?$/.test(frame) && !internal.test(frame) && !/node_modules[/\\]esbuild/.test(frame)
    )
    .map((frame) => `\n${frame.replace(/file:\/\/[^\s)]+/, (url) => Path.normalize(fileURLToPath(url)))}`)
    .join("")
