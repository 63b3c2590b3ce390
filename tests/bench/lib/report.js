// Markdown output, the targets that were met or missed, and figures as text.

export const MIB = 2 ** 20;
const GIB = 2 ** 30;

const threeDigits = (value) => (value >= 1000 ? count(value) : value.toPrecision(3));

export const count = (value) => Math.round(value).toLocaleString("en-US");
export const times = (ratio) => `${threeDigits(ratio)}×`;

export function duration(ms) {
  return ms < 999.5 ? `${threeDigits(ms)} ms` : `${threeDigits(ms / 1000)} s`;
}

export function bytes(size) {
  if (size < MIB) return `${threeDigits(size / 1024)} KiB`;
  return size < GIB ? `${threeDigits(size / MIB)} MiB` : `${threeDigits(size / GIB)} GiB`;
}

/** The smallest of the values that at least `fraction` of them don't exceed. */
export function percentile(values, fraction) {
  if (values.length === 0) throw new Error("nothing was measured");
  const sorted = [...values].sort((a, b) => a - b);
  return sorted[Math.ceil(fraction * sorted.length) - 1];
}

/** Tells whoever is watching what takes the time. It is no part of the report. */
export function progress(text) {
  console.error(`... ${text}`);
}

export class Report {
  #targets = [];

  paragraph(text) {
    console.log(`${text}\n`);
  }

  /** The rows are objects, and their keys are the headings. */
  table(rows) {
    const headings = Object.keys(rows[0]);
    const lines = [headings, headings.map(() => "---"), ...rows.map(Object.values)];
    this.paragraph(lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n"));
  }

  target(target, measured, isMet) {
    this.#targets.push({ target, measured, result: isMet ? "met" : "**missed**" });
  }

  /** A target of the form "at most `limit`", where `format` turns a figure into text. */
  atMost(subject, value, limit, format) {
    this.target(`${subject}: at most ${format(limit)}`, format(value), value <= limit);
  }

  printTargets() {
    if (this.#targets.length === 0) return;
    this.paragraph("## Targets");
    this.table(this.#targets);
  }
}
