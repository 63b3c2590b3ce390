// Arithmetic on numbers and lists.

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/** @param {number} value */
export function powerOfTwoAtLeast(value) {
  return 2 ** Math.max(0, Math.ceil(Math.log2(value)));
}

/**
 * The smallest of 1, 2 and 5 times a power of ten that is at least `value`.
 * @param {number} value
 */
export function roundStepAtLeast(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((factor) => factor * power >= value) ?? 10);
}

/**
 * The index of the first item that passes, or the length. All items after it must pass too.
 * @template Item
 * @param {readonly Item[]} items
 * @param {(item: Item) => boolean} passes
 */
export function firstIndex(items, passes) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle])) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/**
 * At most `limit` items at even distances, starting with the first.
 * @template Item
 * @param {readonly Item[]} items
 * @param {number} limit
 */
export function sampleEvenly(items, limit) {
  const length = Math.min(items.length, limit);
  return Array.from({ length }, (_, index) => items[Math.floor((index * items.length) / length)]);
}

/**
 * @template [Item=number]
 * @param {readonly Item[]} items
 * @param {(item: Item) => number} [figure] Needed unless the items are numbers.
 */
export function sumOf(items, figure = Number) {
  return items.reduce((sum, item) => sum + figure(item), 0);
}
