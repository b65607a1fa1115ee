/** What the launchers call: the command, and a thread of `--jobs`. */
export { main } from "./main.ts"
export { work } from "./worker.ts"
