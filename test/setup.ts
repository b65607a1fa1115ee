import { setImmediate } from "node:timers/promises"
import { beforeEach } from "vitest"

// Tests that wait for a command synchronously would otherwise keep vitest's own messages waiting until they time out.
beforeEach(() => setImmediate())
