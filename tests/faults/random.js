// Choices that a seed repeats.
import { createHash } from "node:crypto";

export class Random {
  #drawn = 0;

  constructor(seed) {
    this.seed = seed;
  }

  /** From 0 up to, but not including, 1. */
  fraction() {
    const digest = createHash("sha256")
      .update(`${this.seed} ${this.#drawn++}`)
      .digest();
    return digest.readUInt32BE() / 2 ** 32;
  }

  /** A whole number; both ends may come. */
  between(least, most) {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  pick(items) {
    return items[this.between(0, items.length - 1)];
  }
}
