import luckyDraw from "../../pipelines/lucky-draw.ts"
import { type Machine, SortedMap } from "../index.ts"

interface Version2 {
  /** A ticket that has won is only its holder. Its place in the order of issue is its key in `wins`. */
  readonly tickets: SortedMap.SortedMap<number, string | { readonly holder: string; readonly issued: number }>
  readonly wins: SortedMap.SortedMap<string, SortedMap.SortedMap<number, number>>
}

type State = Machine.State<typeof luckyDraw.machine>

const fromVersion2 = ({ tickets: saved, wins }: Version2): State => {
  let tickets: State["tickets"] = SortedMap.empty()
  for (const [ticket, found] of saved)
    if (typeof found !== "string")
      tickets = SortedMap.set(tickets, ticket, { holder: found.holder, issued: found.issued, won: false })
  for (const [holder, own] of wins)
    for (const [issued, ticket] of own) tickets = SortedMap.set(tickets, ticket, { holder, issued, won: true })
  return { tickets, wins }
}

export default { ...luckyDraw, upgrade: { 2: fromVersion2 } }
