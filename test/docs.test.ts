// Compiles and runs the examples of README.md and docs/*.md against the built package. Each page gets an empty folder,
// and its fenced blocks are taken in order, by the words after the opening fence:
//
//   ts                 a whole module: it must pass strict tsc and exit 0
//   <any> file=NAME    saved as NAME for later blocks; a ts one is compiled and run as well
//   text output        what the ts block before it printed, on stdout and stderr
//   console            a bash session: each "$ " line is run, and the other lines are what it must print
//   sh, or any other   not run: installing, Spark, grammars. Adding `skip` says the same of a ts or console block
//
// In expected output, a line of "…" stands for any lines. The scripts in docs/examples/ are checked by the same tsc run.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync
} from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { buildSync } from "esbuild"
import { afterAll, beforeAll, expect, test } from "vitest"
import { root, shell } from "./support.ts"

interface Block {
  readonly language: string | undefined
  readonly words: ReadonlyArray<string>
  /** Where the block is saved, if it is. */
  readonly file: string | undefined
  readonly line: number
  readonly text: string
}

const blocksOf = (markdown: string): Array<Block> =>
  Array.from(markdown.matchAll(/^```(.*)\n([^]*?)^```$/gm), ({ 1: info = "", 2: text = "", index }) => {
    const [language, ...words] = info.split(" ")
    const line = markdown.slice(0, index).split("\n").length
    const file = /\bfile=(\S+)/.exec(info)?.[1] ?? (language === "ts" ? `line-${line}.ts` : undefined)
    return { language, words, file, line, text }
  }).filter(({ words }) => !words.includes("skip"))

const pages = ["", "docs"]
  .flatMap((folder) => readdirSync(join(root, folder)).map((name) => join(folder, name)))
  .filter((path) => /^(README|docs.*)\.md$/.test(path))
  .map((path) => ({ path, markdown: readFileSync(join(root, path), "utf8") }))
  .map((page) => ({ ...page, blocks: blocksOf(page.markdown) }))

const project = mkdtempSync(join(tmpdir(), "linemill-docs-"))
afterAll(() => rmSync(project, { recursive: true, force: true }))

const save = (path: string, text: string) => {
  mkdirSync(dirname(join(project, path)), { recursive: true })
  writeFileSync(join(project, path), text)
}

const run = (script: string, folder: string) =>
  shell(`exec 2>&1\nnpx() { "$@"; }\n${script}`, { cwd: join(project, folder), input: "" })

let compiled: ReturnType<typeof run>

beforeAll(() => {
  mkdirSync(join(project, "node_modules"))
  symlinkSync(root, join(project, "node_modules/linemill"))
  for (const name of ["effect", "@effect", "@types", "typescript", "lmdb"])
    symlinkSync(join(root, "node_modules", name), join(project, "node_modules", name))
  cpSync(join(root, "docs/examples"), join(project, "examples"), { recursive: true })
  for (const { blocks, path } of pages)
    for (const { file, language, text } of blocks) if (language === "ts") save(join("sources", path, file!), text)
  const compilerOptions = {
    strict: true,
    module: "nodenext",
    target: "es2023",
    types: ["node"],
    checkJs: true,
    skipLibCheck: true,
    rewriteRelativeImportExtensions: true,
    rootDir: ".",
    outDir: "built"
  }
  save("package.json", JSON.stringify({ type: "module" }))
  save("tsconfig.json", JSON.stringify({ compilerOptions, include: ["sources", "examples"] }))
  compiled = run("node node_modules/typescript/bin/tsc --pretty false", ".")
  // Node would spend most of each run finding Effect's modules. The scripts of the console blocks run unbundled.
  buildSync({
    absWorkingDir: project,
    entryPoints: ["built/sources/**/*.js"],
    // Not the repository's own, whose paths lead to the source.
    tsconfig: "tsconfig.json",
    outbase: "built",
    outdir: "bundled",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    logLevel: "error",
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url)' }
  })
}, 120_000)

test("every example compiles", () => expect(compiled).toMatchObject({ stdout: "", code: 0 }))

const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`

/** A script that prints the session back: each command after its prompt, and then its output. `$?` is kept. */
const replay = (session: string) =>
  Array.from(session.matchAll(/^\$ ((?:.*\\\n)*.*)/gm))
    .map(([typed, command]) => `last=$?; printf '%s\\n' ${quote(typed)}; (exit $last)\n${command}`)
    .join("\n")

const expectShown = (actual: string, shown: string, where: string) => {
  const parts = shown.split(/^…\n/m).map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"))
  if (!new RegExp(`^${parts.join("(?:.*\n)*")}$`).test(actual)) expect.soft(actual, where).toBe(shown)
}

test.each(pages)("$path shows what its examples do", ({ blocks, path }) => {
  const folder = join("folders", path)
  mkdirSync(join(project, folder, "node_modules"), { recursive: true })
  symlinkSync(root, join(project, folder, "node_modules/linemill"))
  let printed = ""
  for (const { file, language, line, text, words } of blocks) {
    const where = `${path}:${line}`
    if (file !== undefined) save(join(folder, file), text)
    if (language === "ts") {
      const { code, stdout } = run(
        `node ${quote(join(project, "bundled/sources", path, file!.replace(/ts$/, "js")))}`,
        folder
      )
      expect.soft(code, `${where}\n${stdout}`).toBe(0)
      printed = stdout
    }
    if (words.includes("output")) expectShown(printed, text, where)
    if (language === "console") expectShown(run(replay(text), folder).stdout, text, where)
  }
})

test.each(readdirSync(join(root, "docs/examples")))("a page runs the script %s", (name) => {
  const sessions = pages.flatMap(({ blocks }) => blocks.filter(({ language }) => language === "console"))
  expect(sessions.map(({ text }) => text).join("")).toContain(`docs/examples/${name}`)
})

test("the tutorial says to install every package that an example imports", () => {
  const imports = pages.flatMap(({ markdown }) => [
    ...markdown.matchAll(/^import .* from "(@[\w-]+\/[\w-]+|effect)["/]/gm)
  ])
  const tutorial = pages.find(({ path }) => path.endsWith("tutorial.md"))!.markdown
  const installed = tutorial.match(/^npm install .*/gm)!.join(" ")
  for (const name of new Set(imports.map(([, own]) => own))) expect(installed).toContain(` ${name}@`)
})

test.each(pages)("$path links to what exists", ({ markdown, path }) => {
  const prose = (text: string) => text.replace(/^```[^]*?^```$/gm, "")
  const anchorsOf = (file: string) =>
    Array.from(prose(readFileSync(file, "utf8")).matchAll(/^#+ (.*)/gm), ([, heading = ""]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-")
    )
  const links = Array.from(prose(markdown).matchAll(/\]\((?!https:)([^)]+)\)/g), ([, link = ""]) => link)
  const broken = links.filter((link) => {
    const [name, anchor] = link.split("#")
    const file = name ? join(root, dirname(path), name) : join(root, path)
    return !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor))
  })
  expect(broken).toEqual([])
})
