import { availableParallelism } from "node:os"
import { fileURLToPath } from "node:url"
import { defineConfig, type Plugin } from "vitest/config"

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url))

/** Vitest reaches each import through a getter, which makes hot loops several times slower. No export here changes. */
const plainExports: Plugin = {
  name: "plain exports",
  enforce: "post",
  transform: (code) => ({
    code: `${code}
      for (const [name, value] of Object.entries(__vite_ssr_exports__))
        Object.defineProperty(__vite_ssr_exports__, name, { value })
      // V8 lays out a prototype for fast access.
      for (const _ in Object.create(__vite_ssr_exports__));`,
    map: null
  })
}

export default defineConfig({
  plugins: [plainExports],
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
    // Loading the library and Effect again for each file would take longer than most files do.
    isolate: false,
    testTimeout: 120_000,
    maxWorkers: availableParallelism()
  }
})
