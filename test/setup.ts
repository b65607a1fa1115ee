import { setImmediate } from "node:timers/promises"
import { beforeEach } from "vitest"

// Tests that wait for a command synchronously would otherwise keep vitest's own messages waiting until they time out.
beforeEach(() => setImmediate())

// Node parses every certificate as it starts, which takes as long as a short run of the command. No test has a use for them.
delete process.env["NODE_EXTRA_CA_CERTS"]
