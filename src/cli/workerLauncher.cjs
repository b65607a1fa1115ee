// Starts a worker thread on the same build of the command as the main thread.
const { workerData } = require("node:worker_threads")
const { command, host } = require("./linemill.cjs")

if (workerData.bundled) void command.work(workerData, host)
else void import("./src/cli/entry.js").then(({ work }) => work(workerData, { ...host, bundled: false }))
