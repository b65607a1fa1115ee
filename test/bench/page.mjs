// Puts tables into docs/performance.md, and draws its chart.
import { spawnSync } from "node:child_process"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { chart } from "./chart.mjs"
import { root } from "./contenders.mjs"
import { readLeads } from "./tables.mjs"

const page = join(root, "docs", "performance.md")

const section = (group) => new RegExp(`<!-- bench:${group} -->[^]*?<!-- /bench:${group} -->`)

export const writeTable = (group, table) => {
  const before = readFileSync(page, "utf8")
  const marked = `<!-- bench:${group} -->\n\n${table}\n\n<!-- /bench:${group} -->`
  // Without markers the table goes at the end, rather than minutes of measurement being lost.
  const after = section(group).test(before) ? before.replace(section(group), () => marked) : `${before}\n${marked}\n`
  writeFileSync(page, after)
  spawnSync(join(root, "node_modules", ".bin", "oxfmt"), [page], { cwd: root })

  // The chart is read from the page, so that the two agree even when only some groups were run.
  const leads = (name) => readLeads(section(name).exec(after)?.[0] ?? "")
  const works = [
    ...leads("sums"),
    ...leads("machines"),
    ...leads("nexmark").filter(({ name }) => name.endsWith("mean"))
  ]
  writeFileSync(join(root, "docs", "performance.svg"), chart(works))
}
