import type { Job } from "../index.ts"

const FIRST_SHOWN_MS = 1000
const REDRAW_MS = 100
const BAR_WIDTH = 24

const abbreviated = (value: number): string =>
  value >= 1e9
    ? `${(value / 1e9).toFixed(1)}G`
    : value >= 1e6
      ? `${(value / 1e6).toFixed(1)}M`
      : value >= 1e3
        ? `${Math.round(value / 1e3)}k`
        : `${Math.round(value)}`

const duration = (seconds: number): string =>
  seconds < 60
    ? `${Math.ceil(seconds)}s`
    : seconds < 3600
      ? `${Math.floor(seconds / 60)}m ${Math.floor(seconds % 60)}s`
      : `${Math.floor(seconds / 3600)}h ${Math.floor((seconds % 3600) / 60)}m`

/** The rate and the time left go by the work since `first`, as a resumed run does not start from nothing. */
const progressLine = (first: Job.Summary, { bytes, lines, totalBytes }: Job.Summary, seconds: number): string => {
  const rate = `${abbreviated(lines)} lines, ${abbreviated((lines - first.lines) / seconds)} lines/s`
  if (!totalBytes || bytes <= first.bytes) return `${rate}, ${duration(seconds)}`
  const share = Math.min(1, bytes / totalBytes)
  const bar = "█".repeat(Math.floor(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "░")
  const left = (Math.max(0, totalBytes - bytes) / (bytes - first.bytes)) * seconds
  return `${bar} ${Math.floor(share * 100)}%  ${rate}, ${duration(left)} left`
}

/** One line at the foot of the terminal. Terminal writes are synchronous, so `clear` before one keeps the two apart. */
export class ProgressBar {
  private readonly started = Date.now()
  private readonly timer = setInterval(() => this.draw(), REDRAW_MS).unref()
  private first: Job.Summary | undefined
  private latest: Job.Summary | undefined
  private visible = false

  update(summary: Job.Summary): void {
    this.first ??= summary
    this.latest = summary
  }

  clear(): void {
    if (this.visible) process.stderr.write("\r\x1b[K")
    this.visible = false
  }

  stop(): void {
    clearInterval(this.timer)
    this.clear()
  }

  private draw(): void {
    const elapsed = Date.now() - this.started
    if (elapsed < FIRST_SHOWN_MS || this.first === undefined || this.latest === undefined) return
    // A line that wrapped could not be erased.
    const line = progressLine(this.first, this.latest, elapsed / 1000).slice(0, (process.stderr.columns || 80) - 1)
    process.stderr.write(`\r${line}\x1b[K\r`)
    this.visible = true
  }
}
