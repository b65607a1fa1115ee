let serial = 0

/**
 * Builds a function from source text, so that each format and machine gets straight-line code with object shapes and
 * call targets of its own. Only names from a description enter the source, through `quote`; input never does.
 */
export class Code {
  private readonly values: Array<unknown> = []

  /** The expression by which generated code reaches `value`. */
  bind(value: unknown): string {
    return `$${this.values.push(value) - 1}`
  }

  /** Inside a loop V8 is late to see that a value is constant, so `hasLoops` has them all loaded first. */
  build<F>(parameters: string, body: string, hasLoops = false): F {
    // Constants, unlike parameters, are folded into optimised code.
    const each = (spell: (index: number) => string): string => this.values.map((_, index) => spell(index)).join("")
    const constants = each((index) => `const ${hasLoops ? "_" : "$"}${index} = values[${index}];`)
    const locals = hasLoops ? each((index) => `const $${index} = _${index};`) : ""
    // The serial number stops V8 from sharing one function, and its type feedback, among equal texts.
    const source = `"use strict";${constants}return (${parameters}) => {${locals}\n${body}\n} // ${serial++}`
    // oxlint-disable-next-line typescript/no-implied-eval
    const make = new Function("values", source)
    return make(this.values) as F
  }
}

export const quote = (name: string): string => JSON.stringify(name)
