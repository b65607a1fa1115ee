import orderBookJsonl from "../../pipelines/order-book-jsonl.ts"
import orderBook from "./order-book.ts"

export default { ...orderBookJsonl, upgrade: orderBook.upgrade }
