// A bar chart of linemill's lead over each peer. It has its own background, to be legible on dark pages.

const WIDTH = 860
const TOP = 84
const ROW = 20
const GAP = 12
const BARS_LEFT = 400
const BARS_WIDTH = 400
const INK = "#1f2328"
const MUTED = "#59636e"

const label = (x, y, content, attributes = "") => `<text x="${x}" y="${y}" ${attributes}>${content}</text>`

const rule = (x1, y1, x2, y2, attributes) => `<line x1="${x1}" y1="${y1}" x2="${x2}" y2="${y2}" ${attributes}/>`

export const chart = (cases) => {
  const longest = Math.max(2, ...cases.flatMap(({ leads }) => leads.map(({ ratio }) => ratio)))
  const length = (ratio) => Math.round((ratio / longest) * BARS_WIDTH)
  const bars = []
  const labels = []
  let y = TOP
  for (const { name, leads } of cases) {
    bars.push(rule(20, y - GAP / 2, WIDTH - 20, y - GAP / 2, 'stroke="#d1d9e0"'))
    labels.push(label(20, y + 14, name, 'font-weight="bold"'))
    for (const { peer, ratio } of leads) {
      const fill = ratio >= 1 ? "#4493f8" : "#e16f24"
      bars.push(`<rect x="${BARS_LEFT}" y="${y + 3}" width="${length(ratio)}" height="${ROW - 6}" fill="${fill}"/>`)
      labels.push(
        label(BARS_LEFT - 8, y + 14, peer, `text-anchor="end" fill="${MUTED}"`),
        label(BARS_LEFT + length(Math.max(ratio, 1)) + 6, y + 14, `${ratio.toFixed(2)}×`)
      )
      y += ROW
    }
    y += GAP
  }
  const parity = BARS_LEFT + length(1)
  const title = "How many times as fast linemill is"
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y}" viewBox="0 0 ${WIDTH} ${y}" role="img"`,
    `font-family="Helvetica, Arial, sans-serif" font-size="12" fill="${INK}">`,
    `<title>${title}</title>`,
    `<rect width="${WIDTH}" height="${y}" fill="#fff"/>`,
    label(20, 30, title, 'font-size="17" font-weight="bold"'),
    label(
      20,
      50,
      "The peer's time over linemill's, for whole processes (processor time for Nexmark). Longer is better.",
      `fill="${MUTED}"`
    ),
    ...bars,
    rule(parity, TOP - 10, parity, y - GAP, `stroke="${INK}" stroke-dasharray="3 3"`),
    label(parity, TOP - 14, "same speed", `text-anchor="middle" fill="${MUTED}"`),
    ...labels,
    "</svg>\n"
  ].join("\n")
}
