import { commentTest, startsFooter } from "../syntax/margins.ts"
import type { Place } from "../syntax/Syntax.ts"
import type { Margins } from "../syntax/tableOptions.ts"
import { GIVE_UP, type LineCode } from "./LineCode.ts"

export const isAmongRows = ({ skip = 0 }: Margins, { footer, line }: Place): boolean =>
  footer === undefined && line > skip

/** Gives up a comment, and the start of a footer. */
export const onlyRows = (code: LineCode, margins: Margins): string =>
  `${margins.comment === undefined ? "" : `if (${code.bind(commentTest(margins))}(bytes, at)) ${GIVE_UP}`}
  ${margins.footer === undefined ? "" : `if (${code.bind(startsFooter)}(${code.bind(margins)}, bytes, at)) ${GIVE_UP}`}`
