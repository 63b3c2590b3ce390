// A CSV trace that went through a spreadsheet gives the same result, or a message with the line.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { ingest, refusal } from "../support/ingest.js";
import { fileOf, statesOf, utf16 } from "../support/text.js";

const ROWS = [
  ["time (ms)", "location", "event", "name", "value"],
  ["1.234", "a", "enter", "Größe €", ""],
  ["1500", "a", "counter", "n", "2500"],
  ["1234567.5", "a", "leave", "Größe €", ""],
  ["1234568", "a", "counter", "n", "-0.25"],
];

function textOf({ separator = ",", cell = (text) => text, ending = "\n" } = {}) {
  return ROWS.map((row) => row.map(cell).join(separator) + ending).join("");
}

function inLocale(locale, separator) {
  const cell = (text) => `"${Number(text) ? Number(text).toLocaleString(locale) : text}"`;
  return textOf({ separator, cell });
}

const clean = textOf();
const FORMS = {
  "a byte-order mark and CRLF": `\ufeff${textOf({ ending: "\r\n" })}`,
  "CR alone": textOf({ ending: "\r" }),
  "no last newline": clean.trimEnd(),
  "Unicode text": utf16(textOf({ separator: "\t", ending: "\r\n" })),
  "big-endian UTF-16": utf16(clean).swap16(),
  "decimal commas": textOf({ separator: ";", cell: (text) => text.replace(".", ",") }),
  "a sep= line": `sep=:\n${textOf({ separator: ":" })}`,
  "a title": `Run 7, 12" wafer,,,,\n"open quote\n,,,,\n${clean}`,
  "empty rows and columns": textOf({ ending: ",,\n,,,,,,\n\n" }),
  "comments and a second header": clean.replace("\n1500", `\n# more\n${ROWS[0]}\n1500`),
  "padded cells": textOf({ cell: (text) => ` " ${text} " ` }),
  "numbers guarded as text": textOf({ cell: (text) => (Number(text) ? `="${text}"` : text) }),
  "American thousands": inLocale("en-US", ","),
  "Indian thousands": inLocale("en-IN", ","),
  "German thousands": inLocale("de-DE", ";"),
  "Swiss thousands": inLocale("de-CH", ";"),
  "Swedish thousands and minus": inLocale("sv-SE", ";"),
};

describe("a CSV trace gives the same result with", () => {
  const expected = ingest(fileOf(clean)).digest();
  for (const [name, content] of Object.entries(FORMS)) {
    test(name, () => {
      const trace = ingest(fileOf(content));
      assert.equal(trace.digest(), expected);
      assert.deepEqual(trace.findings(), {});
    });
  }
});

test("a CSV trace in another encoding keeps its events, and says how to save it", () => {
  const text = `${clean.replaceAll("€", "\x80")}1234569,a,instant,Tür,\n`;
  const trace = ingest(fileOf(Buffer.from(text, "latin1")));
  assert.deepEqual(trace.column("SELECT region FROM named_states"), ["Gr\ufffd\ufffde \ufffd"]);
  assert.deepEqual(trace.findings(), { invalid_text: 2 });
  assert.match(trace.findingText("invalid_text"), /"CSV UTF-8"/);
});

describe("a CSV trace is refused, naming the line, for", () => {
  const header = "time (s),location,event,name,value\n0,a,enter,A,\n";
  const CASES = {
    "a mark that may separate thousands": [
      `${header.replaceAll(",", ";")}1.234;a;leave;A;\n`,
      /Line 3 has the number 1\.234.*ambiguous/,
    ],
    "such a mark among both decimal marks": [
      `${header}1.234,a,leave,A,\n2.5,a,enter,A,\n"3,5",a,leave,A,\n`,
      /Line 5 .*ambiguous/,
    ],
    "ticks in scientific notation": [
      "ticks;location;event\n9,12346E+18;a;enter\n",
      /Line 2 has the number 9,12346E\+18.*spreadsheet/,
    ],
    "a decimal comma with no quotes": [`${header}1,5,a,leave,A,\n`, /Line 3 has 6 cells/],
    "a comma in a name with no quotes": [`${header}1,a,enter,f(x, y),\n`, /Line 3 has 6 cells/],
    "a quote that is never closed": [`${header}1,a,enter,"B,\n2,a,leave,B,\n`, /Line 3 opens/],
    "a quote that a later row closes": [`${header}1,a,enter,"B,\n2,a,leave,"B",\n`, /Line 3 opens/],
  };
  for (const [name, [content, message]] of Object.entries(CASES)) {
    test(name, () => assert.match(refusal(fileOf(content)), message));
  }
});

test("a name in a CSV trace may hold quotes and line breaks", () => {
  const name = '"say ""hi""\r\n<b>"';
  const trace = ingest(fileOf(`time (s),rank,event,name\n0,0,enter,${name}\n1,0,leave,${name}\n`));
  assert.deepEqual(statesOf(trace), ['say "hi"\n<b> 0-1']);
});

test("a CSV trace that is cut anywhere in a row keeps the rows before, and invents none", () => {
  const whole = "time (s),event,location,name\n0,enter,a1,solve\n1,leave,a1,solve\n";
  for (const rest of ["2", "2,ent", "2,enter,a", '2,enter,a1,"so', "2,enter,a1,so"]) {
    const trace = ingest(fileOf(whole + rest));
    assert.deepEqual(statesOf(trace), ["solve 0-1"]);
    assert.deepEqual(trace.findings(), { truncated_input: 1 });
  }
});
