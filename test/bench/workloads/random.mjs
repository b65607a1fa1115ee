// Mulberry32 with a fixed seed. Each process writes one workload, so the state can be the module's.
let state = 0x9e3779b1

export const random = () => {
  state = (state + 0x6d2b79f5) | 0
  let t = Math.imul(state ^ (state >>> 15), 1 | state)
  t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t
  return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32
}

export const between = (low, high) => low + Math.floor(random() * (high - low + 1))

export const pick = (items) => items[between(0, items.length - 1)]

export const times = (length, make) => Array.from({ length }, make)

export const word = (low, high, letters = "abcdefghijklmnopqrstuvwxyz") => {
  let text = ""
  for (let left = between(low, high); left > 0; left--) text += pick(letters)
  return text
}

// Lower case and composed, so that case folding changes nothing and peers that skip it still agree.
const SCRIPTS = [
  "abcdeilmnorstuàçéèñöøüłž",
  "абвгдежзиклмнопрстуфхцчшыэюя",
  "あいうえおかきくけこさしすせそ寿司鮪鯛海老"
]

export const foreignWord = (low, high) => word(low, high, pick(SCRIPTS))

/** Wraps `make` so that it never returns the same value twice. */
export const distinct = (make) => {
  const seen = new Set()
  return () => {
    let value = make()
    while (seen.has(value)) value = make()
    seen.add(value)
    return value
  }
}
