/** The library's messages name its options, in backticks. The command's name the flags that set them. */
import { options } from "./options.ts"

const flags = new Map([
  ...Object.values(options).map((option) => [`\`${option.attributeName()}\``, option.short ?? option.long] as const),
  // The options that are not spelled as their flags are.
  ["`onBadLines`", "--on-error skip"],
  ["no `onBadLines`", "--on-error stop"],
  ["`key`", "--key"],
  ["`outputMatches`", "--output-matches"],
  ["`params`", "--param"],
  ["`countActions`", "--stats"],
  ["`follow` with `acceptGap`", "--follow --accept-gap"]
])

const mention = new RegExp([...flags.keys()].toSorted((a, b) => b.length - a.length).join("|"), "g")

export const withFlags = (message: string): string => message.replace(mention, (name) => flags.get(name) ?? name)

/** Only the hint changes, as the message quotes the input. */
export const withFlagsInHint = <D extends { readonly hint: string | undefined }>(diagnostic: D): D =>
  diagnostic.hint?.includes("`") ? { ...diagnostic, hint: withFlags(diagnostic.hint) } : diagnostic
