import { diagnostic } from "../diagnostic/locate.ts"
import type { Detail } from "../diagnostic/types.ts"
import { NO_BYTES } from "../text/bytes.ts"
import type { Accept, BadLine, Pause, RecordSource } from "./RecordSource.ts"

/** Actions that come from no text. An action's ordinal stands in for its line. */
export class ActionSource implements RecordSource {
  readonly name = "<actions>"
  readonly file = 0
  readonly ignored = 0
  line = 1
  action: unknown = undefined
  private actions: Iterator<unknown> = [].values()

  feed(actions: Iterable<unknown>): void {
    this.actions = actions[Symbol.iterator]()
  }

  read(accept: Accept): Pause {
    for (let next; !(next = this.actions.next()).done; this.line++)
      if (!accept((this.action = next.value))) return "held"
    this.action = undefined
    return "dry"
  }

  advance(): void {
    this.line++
  }

  get lastLine(): number {
    return this.line
  }

  get lines(): number {
    return this.line - 1
  }

  excerpt(): undefined {}

  badLine(detail?: Detail): BadLine {
    return { diagnostic: diagnostic(detail!, this.name, this.line, 1), isFatal: false, bytes: NO_BYTES }
  }
}
