// The same questions in SQL. `sql` serves both engines, unless one has a better way of its own. Times are milliseconds.

/** The columns of each file. `n` numbers the events; its heading is `#`, so that Flink takes the header for a comment. */
export const TABLES = {
  person:
    "n BIGINT, id BIGINT, name STRING, email STRING, card STRING, city STRING, state STRING, ms BIGINT, extra STRING",
  auction:
    "n BIGINT, id BIGINT, item STRING, description STRING, opening BIGINT, reserve BIGINT, ms BIGINT, expires BIGINT, " +
    "seller BIGINT, category BIGINT, extra STRING",
  bid: "n BIGINT, auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING, ms BIGINT, extra STRING",
  side: "n BIGINT, id BIGINT, label STRING"
}

const WHOLE_BID = "auction, bidder, price, channel, url, ms, extra"

const ranked = (partition, order) =>
  `(SELECT *, ROW_NUMBER() OVER (PARTITION BY ${partition} ORDER BY ${order}) AS place FROM bid)`

export const queries = {
  q3: {
    title: "local sellers",
    reads: ["person", "auction"],
    sql: `SELECT p.name, p.city, p.state, a.id FROM auction a JOIN person p ON a.seller = p.id
          WHERE a.category = 10 AND p.state IN ('OR', 'ID', 'CA')`
  },
  q4: {
    title: "mean winning price",
    reads: ["auction", "bid"],
    sql: `SELECT category, CAST(FLOOR(CAST(SUM(won) AS DOUBLE) / COUNT(*) + 0.5) AS BIGINT) AS price FROM (
            SELECT a.category, MAX(b.price) AS won FROM auction a JOIN bid b ON a.id = b.auction
            WHERE b.ms BETWEEN a.ms AND a.expires GROUP BY a.id, a.category)
          GROUP BY category`
  },
  q5: {
    title: "hot items",
    reads: ["bid"],
    // Counting each two seconds once, and then adding those up, spares both engines four fifths of the work.
    sql: `SELECT auction, bids FROM (
            SELECT auction, bids, MAX(bids) OVER (PARTITION BY ending) AS most FROM (
              SELECT auction, pane + later AS ending, SUM(bids) AS bids
              FROM (SELECT auction, ms - MOD(ms, 2000) AS pane, COUNT(*) AS bids FROM bid GROUP BY auction, ms - MOD(ms, 2000))
              CROSS JOIN (VALUES (2000), (4000), (6000), (8000), (10000)) AS steps (later)
              GROUP BY auction, pane + later))
          WHERE bids = most`
  },
  q7: {
    title: "highest bid",
    reads: ["bid"],
    sql: `SELECT auction, price, bidder, ms, extra FROM bid
          JOIN (SELECT ms - MOD(ms, 10000) AS since, MAX(price) AS most FROM bid GROUP BY ms - MOD(ms, 10000))
          ON price = most AND ms - MOD(ms, 10000) = since`
  },
  q8: {
    title: "new sellers",
    reads: ["person", "auction"],
    sql: `SELECT id, name, since FROM person
          JOIN (SELECT DISTINCT seller, ms - MOD(ms, 10000) AS since FROM auction)
          ON id = seller AND ms - MOD(ms, 10000) = since`
  },
  q11: {
    title: "sessions",
    reads: ["bid"],
    sql: `SELECT bidder, COUNT(*), MIN(ms), MAX(ms) FROM (
            SELECT bidder, ms, SUM(opens) OVER (PARTITION BY bidder ORDER BY ms) AS nth FROM (
              SELECT bidder, ms, CAST(COALESCE(ms - LAG(ms) OVER (PARTITION BY bidder ORDER BY ms) > 10000, false) AS INT) AS opens
              FROM bid))
          GROUP BY bidder, nth`,
    flink: {
      mode: "streaming",
      sql: `SELECT bidder, COUNT(*) AS bids, MIN(ms) AS since, MAX(ms) AS till FROM bid
            GROUP BY bidder, SESSION(event_time, INTERVAL '10' SECOND)`
    }
  },
  q13: {
    title: "side input",
    reads: ["bid", "side"],
    sql: "SELECT auction, bidder, price, ms, label FROM bid JOIN side ON MOD(auction, 10000) = id"
  },
  q18: {
    title: "last bid",
    reads: ["bid"],
    // In the other order, DuckDB 1.5.1 swaps the two columns' values.
    sql: `SELECT ${WHOLE_BID} FROM ${ranked("auction, bidder", "n DESC")} WHERE place = 1`
  },
  q19: {
    title: "top ten bids",
    reads: ["bid"],
    sql: `SELECT ${WHOLE_BID}, place FROM ${ranked("auction", "price DESC, n")} WHERE place <= 10`
  }
}
