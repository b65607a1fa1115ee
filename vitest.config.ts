import { availableParallelism } from "node:os"
import { fileURLToPath } from "node:url"
import { defineConfig } from "vitest/config"

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url))

export default defineConfig({
  resolve: {
    alias: [
      { find: /^linemill$/, replacement: here("src/index.ts") },
      { find: /^linemill\/testing$/, replacement: here("src/Testing.ts") },
      { find: /^linemill\/pipelines\/(.*)$/, replacement: here("pipelines/$1.ts") }
    ]
  },
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/setup.ts"],
    testTimeout: 120_000,
    maxWorkers: availableParallelism()
  }
})
