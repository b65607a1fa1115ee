/** The signals that end the command. Until `listen`, they are left to the system, which ends it at once. */
const names: ReadonlyArray<NodeJS.Signals> = ["SIGHUP", "SIGINT", "SIGTERM"]

export class Signals {
  /** The first that was heard. */
  received: NodeJS.Signals | undefined = undefined
  private isListening = false
  private onListening: ((signals: typeof names) => void) | undefined = undefined
  private readonly hear: (signal: NodeJS.Signals) => void

  constructor(interrupt: () => void) {
    this.hear = (signal) => {
      this.received ??= signal
      interrupt()
    }
  }

  listen(): void {
    if (this.isListening) return
    this.isListening = true
    for (const name of names) process.on(name, this.hear)
    this.onListening?.(names)
  }

  whenListening(use: (signals: typeof names) => void): void {
    this.onListening = use
    if (this.isListening) use(names)
  }

  /** A listener that the user's file added goes too, as it would keep the signal from ending the process. */
  stop(): void {
    for (const name of names) process.removeAllListeners(name)
  }
}
