/** Sums up all that a run gives, line by line: comparing two digests is much cheaper than finding a difference. */
import { createHash } from "node:crypto"
import type { Diagnostic } from "../../diagnostic/types.ts"
import type { Observed } from "../../execute/Observer.ts"
import { writeToString } from "../../text/ByteWriter.ts"
import { writeJson } from "../../text/json.ts"
import { Watcher } from "./Watcher.ts"

/** A call to the hash costs as much as many short lines. */
const MOST_WAITING = 1 << 14

export class Digester extends Watcher {
  private readonly hash = createHash("sha256")
  private readonly reasonsHash = createHash("sha256")
  private waiting = ""
  private isEnding = false

  /** Apart, since equal reasons can print differently. */
  get digests(): { readonly results: string; readonly reasons: string } {
    return { results: this.hash.update(this.waiting).digest("hex"), reasons: this.reasonsHash.digest("hex") }
  }

  step(stage: Observed): undefined {
    this.isEnding ||= stage.isFinishing
  }

  override push(output: unknown): void {
    this.add(`prints ${this.print(output)}`)
  }

  override badLine(diagnostic: Diagnostic): void {
    this.add(diagnostic._tag === "Rejected" ? "rejected" : "malformed")
    if (diagnostic._tag === "Rejected") this.reasonsHash.update(writeToString(writeJson, diagnostic.reason))
  }

  private add(result: string): void {
    this.waiting += `${this.isEnding ? "end" : `${this.source.file}:${this.source.line}`} ${result}\n`
    if (this.waiting.length < MOST_WAITING) return
    this.hash.update(this.waiting)
    this.waiting = ""
  }
}
