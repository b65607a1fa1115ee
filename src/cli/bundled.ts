import type { Pipeline } from "../index.ts"

/** Each is built only when it is wanted. */
const modules: Readonly<Record<string, () => Promise<{ readonly default: Pipeline.Any }>>> = {
  bureaucracy: () => import("../../pipelines/bureaucracy.ts"),
  latency: () => import("../../pipelines/latency.ts"),
  "lucky-draw": () => import("../upgrades/lucky-draw.ts"),
  "order-book": () => import("../upgrades/order-book.ts"),
  "order-book-jsonl": () => import("../upgrades/order-book-jsonl.ts"),
  "ordered-set": () => import("../../pipelines/ordered-set.ts"),
  reconcile: () => import("../../pipelines/reconcile.ts"),
  "station-stats": () => import("../upgrades/station-stats.ts"),
  sushi: () => import("../upgrades/sushi.ts"),
  visits: () => import("../upgrades/visits.ts")
}

export const bundledNames: ReadonlyArray<string> = Object.keys(modules)

/** `name` is one of `bundledNames`. */
export const loadBundled = async (name: string): Promise<Pipeline.Any> => (await modules[name]!()).default
