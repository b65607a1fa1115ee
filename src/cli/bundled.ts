import bureaucracy from "../../pipelines/bureaucracy.ts"
import orderedSet from "../../pipelines/ordered-set.ts"
import stationStats from "../upgrades/station-stats.ts"
import visits from "../upgrades/visits.ts"
import type { Pipeline } from "../index.ts"
import luckyDraw from "../upgrades/lucky-draw.ts"
import orderBookJsonl from "../upgrades/order-book-jsonl.ts"
import orderBook from "../upgrades/order-book.ts"
import sushi from "../upgrades/sushi.ts"

export const bundled: ReadonlyArray<Pipeline.Any> = [
  bureaucracy,
  luckyDraw,
  orderBook,
  orderBookJsonl,
  orderedSet,
  stationStats,
  sushi,
  visits
]
