/** `linemill completion`: a script for each shell, written from the command's own definition. */
import type { Argument, Command, Option } from "commander"
import { bundledNames } from "./bundled.ts"

/** What may be typed for an operand or as a flag's value. */
interface Values {
  readonly words: ReadonlyArray<string>
  readonly files: boolean
}

interface Subcommand {
  readonly name: string
  readonly description: string
  readonly flags: ReadonlyArray<{
    readonly names: ReadonlyArray<string>
    readonly description: string
    readonly value: Values | undefined
  }>
  /** The last stands for any further ones. */
  readonly operands: ReadonlyArray<Values>
}

const nothing: Values = { words: [], files: false }

const valueOf = ({ argChoices, flags, required }: Option): Values | undefined =>
  required
    ? { words: argChoices ?? [], files: /file|folder|dir|path|pipeline|other/i.test(flags.split("<")[1]!) }
    : undefined

const operandOf = (operand: Argument): Values => {
  if (operand.argChoices) return { words: operand.argChoices, files: false }
  return { words: operand.description.includes("bundled") ? bundledNames : [], files: operand.name() !== "name" }
}

const subcommandsOf = (program: Command): Array<Subcommand> =>
  program.commands.map((command) => ({
    name: command.name(),
    description: command.description(),
    flags: program
      .createHelp()
      .visibleOptions(command)
      .map((option) => ({
        names: [option.short ?? [], option.long ?? []].flat(),
        description: option.description,
        value: valueOf(option)
      })),
    operands: [
      ...command.registeredArguments.map(operandOf),
      ...(command.registeredArguments.at(-1)?.variadic ? [] : [nothing])
    ]
  }))

/** As all three shells read it. */
const quoted = (text: string): string => `'${text.replace(/['\\]/g, "'\\$&'")}'`

const bash = (subcommands: ReadonlyArray<Subcommand>): string => {
  const offer = ({ files, words }: Values): string => `words=${quoted(words.join(" "))}${files ? " files=1" : ""}`
  const branch = ({ flags, name, operands }: Subcommand): string => {
    const valued = flags.filter(({ value }) => value !== undefined)
    return `  ${name})
    valued=${quoted(` ${valued.flatMap(({ names }) => names).join(" ")} `)}
    for ((i = 2; i < COMP_CWORD; i++)); do
      case \${COMP_WORDS[i]} in
      =) ;;
      -?*) [[ $valued == *" \${COMP_WORDS[i]} "* ]] && flag=\${COMP_WORDS[i]} ;;
      *) [[ $flag ]] || operand=$((operand + 1)); flag= ;;
      esac
    done
    case $flag:$operand:$current in
${[
  ...valued.map(({ names, value }) => `${names.map((own) => `${own}:*`).join("|")}) ${offer(value!)}`),
  `*:-*) words=${quoted(flags.flatMap(({ names }) => names).join(" "))}`,
  ...operands.map((values, at) => `${at === operands.length - 1 ? "*" : `:${at}:*`}) ${offer(values)}`)
]
  .map((line) => `    ${line} ;;`)
  .join("\n")}
    esac ;;`
  }
  return `_linemill() {
  local current=\${COMP_WORDS[COMP_CWORD]#=} words= files= valued= flag= operand=0 i
  case $((COMP_CWORD > 1))\${COMP_WORDS[1]} in
  0*) words=${quoted([...subcommands.map(({ name }) => name), "--help", "--version"].join(" "))} ;;
${subcommands.map((own) => branch(own).replace(/^ {2}/, "  1")).join("\n")}
  esac
  COMPREPLY=()
  while IFS= read -r i; do COMPREPLY+=("$i"); done < <(
    compgen -W "$words" -- "$current"
    [[ $files ]] && compgen -f -- "$current"
  )
}
complete -o filenames -F _linemill linemill
`
}

const zsh = (subcommands: ReadonlyArray<Subcommand>): string => {
  const action = ({ files, words }: Values): string => {
    if (words.length === 0) return files ? "_files" : " "
    return files ? `{compadd ${words.join(" ")}; _files}` : `(${words.join(" ")})`
  }
  const branch = ({ flags, name, operands }: Subcommand): string => {
    const specs = [
      ...flags.flatMap(({ description, names, value }) =>
        names.map(
          (own) =>
            `*${own}${value && own.startsWith("--") ? "=" : ""}[${description.replace(/[[\]:\\]/g, "\\$&")}]${value ? `:value:${action(value)}` : ""}`
        )
      ),
      ...operands.map((values, at) => `${at === operands.length - 1 ? "*" : ""}:operand:${action(values)}`)
    ]
    return `  ${name}) _arguments ${specs.map(quoted).join(" \\\n    ")} ;;`
  }
  return `#compdef linemill
_linemill() {
  if ((CURRENT == 2)); then
    local -a subcommands=(${subcommands.map(({ description, name }) => quoted(`${name}:${description}`)).join("\n      ")})
    _describe subcommand subcommands
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
${subcommands.map(branch).join("\n")}
  esac
}
if [[ $funcstack[1] == _linemill ]]; then _linemill "$@"; else compdef _linemill linemill; fi
`
}

const fish = (subcommands: ReadonlyArray<Subcommand>): string => {
  const offer = ({ files, words }: Values): string =>
    `${files ? "-F" : "-f"}${words.length > 0 ? ` -a ${quoted(words.join(" "))}` : ""}`
  const lines = subcommands.flatMap(({ description, flags, name, operands }) => {
    const within = `__linemill_in ${name}`
    const valued = flags.flatMap(({ names, value }) => (value ? names : [])).join(" ")
    return [
      `-n __fish_use_subcommand -a ${name} -d ${quoted(description)}`,
      ...flags.map(({ description: meaning, names, value }) => {
        const spelled = names.map((own) => own.replace(/^--?/, (dashes) => (dashes === "-" ? "-s " : "-l "))).join(" ")
        return `-n ${quoted(within)} ${spelled} -d ${quoted(meaning)}${value ? ` -r ${offer(value)}` : ""}`
      }),
      ...operands.map((values, at) => {
        const place = `test (__linemill_operands ${valued}) ${at === operands.length - 1 ? "-ge" : "-eq"} ${at}`
        return `-n ${quoted(`${within}; and ${place}`)} ${offer(values)}`
      })
    ]
  })
  return `function __linemill_in
  set -l words (commandline -opc)
  test "$words[2]" = $argv[1]
end
# How many operands have been typed, given the flags that take a value.
function __linemill_operands
  set -l count 0
  set -l previous ''
  for word in (commandline -opc)[3..]
    string match -qr -- '^-.' $word; or contains -- $previous $argv; or set count (math $count + 1)
    set previous $word
  end
  contains -- $previous $argv; and set count -1
  echo $count
end
${["-f", ...lines].map((line) => `complete -c linemill ${line}\n`).join("")}`
}

export const completion = (program: Command, shell: "bash" | "zsh" | "fish"): string =>
  ({ bash, fish, zsh })[shell](subcommandsOf(program))
