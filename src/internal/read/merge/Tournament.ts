/** Finds the least of some keys as they change. Of equal keys, the first wins. All start at infinity. */
export class Tournament {
  winner = 0
  private readonly keys: Float64Array
  /** The winner at each node of a complete binary tree, whose root is 1 and whose second half is the leaves. */
  private readonly winners: Int32Array

  constructor(count: number) {
    const size = 2 ** Math.ceil(Math.log2(count))
    const winners = (this.winners = new Int32Array(2 * size))
    this.keys = new Float64Array(size).fill(Infinity)
    for (let node = 2 * size - 1; node > 0; node--) winners[node] = node < size ? winners[2 * node]! : node - size
  }

  set(index: number, key: number): void {
    const { keys, winners } = this
    keys[index] = key
    let best = index | 0
    for (let node = (keys.length + index) | 0; node > 1; winners[(node >>= 1)] = best) {
      const rival = winners[node ^ 1]!
      const theirs = keys[rival]!
      const ours = keys[best]!
      // Arithmetic, since the processor would guess a branch wrong half the time. An odd node's rival comes first.
      const loses = +(theirs < ours) | (+(theirs <= ours) & node & 1)
      best ^= (best ^ rival) & (0 - loses)
    }
    this.winner = best
  }
}
