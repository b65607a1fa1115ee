/**
 * What the launcher knows. The command comes in two builds of this same source: one bundle that starts fast, and plain
 * modules that share the installed copy of effect with a user's file that imports it.
 */
export interface Host {
  /** The package's folder. */
  readonly root: string
  readonly version: string
  readonly bundled: boolean
  /** `import()`, which a script compiled from cached code does not have. */
  readonly load: <Module>(specifier: string, options?: ImportCallOptions) => Promise<Module>
  /** Starts the watchdog, on the main thread. */
  readonly watch?: () => Promise<void>
}
