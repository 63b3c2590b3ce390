// Lists of ids, as links and the API write them: as ranges ("0-63,100") or as a bitmap.

const BITMAP_PREFIX = "bits.";
const BITMAP_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const BITS_A_LETTER = 6;
/** Ranges are easier to read, but proxies refuse addresses of more than a few thousand letters. */
const LONGEST_RANGES = 1000;

/** @param {number[]} ids Ascending. */
function formatBitmap(ids) {
  const digits = new Uint8Array(Math.floor(ids[ids.length - 1] / BITS_A_LETTER) + 1);
  for (const id of ids) {
    digits[Math.floor(id / BITS_A_LETTER)] |= 1 << (id % BITS_A_LETTER);
  }
  return BITMAP_PREFIX + Array.from(digits, (digit) => BITMAP_LETTERS[digit]).join("");
}

/**
 * @param {string} letters
 * @param {number} id
 */
function isInBitmap(letters, id) {
  const digit = BITMAP_LETTERS.indexOf(letters[Math.floor(id / BITS_A_LETTER)]);
  return digit > 0 && (digit & (1 << (id % BITS_A_LETTER))) !== 0;
}

/**
 * Ids as the API and links take them: as ranges or, where they are very scattered, as a bitmap.
 * @param {Iterable<number>} ids
 */
export function formatRanges(ids) {
  const sorted = [...new Set(ids)].sort((a, b) => a - b);
  const ranges = joinRanges(sorted);
  const bitmap = ranges.length > LONGEST_RANGES ? formatBitmap(sorted) : ranges;
  return bitmap.length < ranges.length ? bitmap : ranges;
}

/** @param {number[]} ids Ascending. */
function joinRanges(ids) {
  /** @type {{first: number, last: number}[]} */
  const ranges = [];
  for (const id of ids) {
    const range = ranges.at(-1);
    if (range?.last === id - 1) {
      range.last = id;
    } else {
      ranges.push({ first: id, last: id });
    }
  }
  return ranges.map(({ first, last }) => (first === last ? first : `${first}-${last}`)).join(",");
}

/**
 * The ids below `count` that a text names, ascending. What is no range is skipped.
 * @param {string} text
 * @param {number} count
 */
export function parseRanges(text, count) {
  const named = new Uint8Array(count);
  if (text.startsWith(BITMAP_PREFIX)) {
    const letters = text.slice(BITMAP_PREFIX.length);
    return [...named.keys()].filter((id) => isInBitmap(letters, id));
  }
  for (const part of text.split(",")) {
    const match = /^(\d+)(?:-(\d+))?$/.exec(part);
    if (match) {
      named.fill(1, Number(match[1]), Number(match[2] ?? match[1]) + 1);
    }
  }
  return [...named.keys()].filter((id) => named[id]);
}
