import { spawnSync } from "node:child_process"
import { describe, expect, it } from "vitest"
import { folder, linemill } from "../support.ts"

/** Scripts that load ./.script in the real shell, and print what it offers at the end of the line $LINE. */
const drivers = {
  bash: `. ./.script; read -ra COMP_WORDS <<< "$LINE"; [[ $LINE == *" " ]] && COMP_WORDS+=("")
    COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _linemill; printf '%s\\n' "\${COMPREPLY[@]}"`,
  fish: "source ./.script; complete -C $LINE | cut -f1",
  // Its completion runs only at a terminal.
  zsh: `zmodload zsh/zpty; zpty shell zsh -fi; zpty -w shell 'source ./.zsh'; zpty -wn shell "$LINE"$'\\t'
    zpty -r shell _ '*finished*'; cat .offered`
}

const zshSetup = `autoload -U compinit; compinit -uD; source ./.script; : > .offered
compadd() {
  [[ \${@[1,(i)(-|--)]} == *-(O|A|D)\\ * ]] && { builtin compadd "$@"; return }
  local -a found; builtin compadd -O found "$@"; print -l -- $found >> .offered; builtin compadd "$@"
}
offer() { zle complete-word; print finished }
zle -N offer; bindkey '^I' offer`

describe.each(["bash", "zsh", "fish"] as const)("completion in %s", (shell) => {
  it.skipIf(spawnSync(shell, ["--version"]).error)("offers subcommands, pipelines, flags, values and files", () => {
    const cwd = folder({ ".script": linemill(["completion", shell]).stdout, ".zsh": zshSetup, "sums.ts": "" })
    const offered = (line: string) => {
      const env = { ...process.env, HOME: cwd, XDG_CONFIG_HOME: cwd, LINE: `linemill ${line}` }
      const { stdout } = spawnSync(shell, ["-c", drivers[shell]], { cwd, env, encoding: "utf8", timeout: 10_000 })
      return [...new Set(stdout.split("\n").filter((word) => /^[\w-]/.test(word)))].toSorted()
    }
    expect(offered("desc")).toEqual(["describe"])
    expect(offered("run --jobs 2 su")).toEqual(["sums.ts", "sushi"])
    expect(offered("run sushi su")).toEqual(["sums.ts"])
    expect(offered("run sushi --checkpoint-e")).toEqual(["--checkpoint-every"])
    expect(offered("run sushi --on-error s")).toEqual(["skip", "stop"])
    expect(offered("run -o su")).toEqual(["sums.ts"])
    expect(offered("completion z")).toEqual(["zsh"])
  })
})
