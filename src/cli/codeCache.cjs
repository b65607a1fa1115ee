// Compiling the bundle is most of the start-up, so V8's code for it is kept in the user's cache folder. That code fits
// one Node binary only, and V8 cannot tell two builds of a release apart, so it is made here and never shipped.
const fs = require("node:fs")
const path = require("node:path")
const vm = require("node:vm")

/** Each subcommand has several files, of under 2 MB together. This holds those of them all. */
const MOST_BYTES = 32 << 20

const { HOME, LOCALAPPDATA, NODE_DISABLE_COMPILE_CACHE, XDG_CACHE_HOME } = process.env
const home = XDG_CACHE_HOME || LOCALAPPDATA || (HOME && path.join(HOME, ".cache"))
const folder = home && path.isAbsolute(home) && !NODE_DISABLE_COMPILE_CACHE ? path.join(home, "linemill") : undefined

/** The cache only saves time, so no trouble with it stops a run. */
const attempt = (action) => {
  try {
    return folder === undefined ? undefined : action()
  } catch {
    return undefined
  }
}

/** What is in the cache gets run, so nobody else may be able to write there. */
const isPrivate = () => {
  const { mode, uid } = fs.statSync(folder)
  return process.geteuid === undefined || (uid === process.geteuid() && (mode & 0o022) === 0)
}

const write = (file, bytes) => {
  const temporary = `${file}.${process.pid}`
  try {
    fs.writeFileSync(temporary, bytes, { flag: "wx", flush: true })
    fs.renameSync(temporary, file)
  } finally {
    fs.rmSync(temporary, { force: true })
  }
}

const prune = () => {
  const files = fs.readdirSync(folder).map((name) => path.join(folder, name))
  const latestFirst = files.map((file) => [file, fs.statSync(file)]).sort(([, a], [, b]) => b.mtimeMs - a.mtimeMs)
  let bytes = 0
  for (const [file, { size }] of latestFirst) if ((bytes += size) > MOST_BYTES) fs.rmSync(file)
}

/**
 * Loads the chunks in `chunks`, whose names hold a hash of their content. V8 compiles a function when it is first
 * called, so each `use` has its own code, which `save` keeps after a run.
 */
module.exports = (chunks, use) => {
  const binary = attempt(() => fs.statSync(process.execPath))
  const cacheOf = (name) => path.join(folder, [name, use, process.version, binary.size, binary.mtimeMs].join("-"))
  const isTrusted = attempt(isPrivate)
  const loaded = new Map()
  const unsaved = new Map()

  const load = (specifier) => {
    if (!specifier.startsWith("./")) return require(specifier)
    const name = specifier.slice(2)
    if (!loaded.has(name)) {
      const filename = path.join(chunks, name)
      const cachedData = isTrusted ? attempt(() => fs.readFileSync(cacheOf(name))) : undefined
      const script = new vm.Script(fs.readFileSync(filename, "latin1"), { filename, cachedData })
      if (script.cachedDataRejected !== false) unsaved.set(name, script)
      loaded.set(name, {})
      script.runInThisContext()(loaded.get(name), load, filename)
    }
    return loaded.get(name)
  }

  const save = () =>
    attempt(() => {
      if (unsaved.size === 0) return
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 })
      if (!isPrivate()) return
      for (const [name, script] of unsaved) write(cacheOf(name), script.createCachedData())
      prune()
    })

  return { load, save }
}
