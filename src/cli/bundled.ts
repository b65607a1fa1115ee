import bureaucracy from "../../pipelines/bureaucracy.ts"
import luckyDraw from "../../pipelines/lucky-draw.ts"
import orderBookJsonl from "../../pipelines/order-book-jsonl.ts"
import orderBook from "../../pipelines/order-book.ts"
import orderedSet from "../../pipelines/ordered-set.ts"
import stationStats from "../../pipelines/station-stats.ts"
import sushi from "../../pipelines/sushi.ts"
import visits from "../../pipelines/visits.ts"
import type { Pipeline } from "../index.ts"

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
