// Tables of parameters and of fields.

/** @import { Parameter, Schema } from "./description.js" */
import { div, el, span } from "../shared/dom.js";

/** @typedef {{name: string, schema: Schema, depth: number, note: string}} Row */

/**
 * @param {Schema} schema
 * @returns {string}
 */
function typeText(schema) {
  const choices = "const" in schema ? [schema.const] : schema.enum;
  if (choices) {
    return choices.map(String).join(" | ");
  }
  if (schema.oneOf) {
    return [...new Set(schema.oneOf.map(typeText))].join(" | ");
  }
  const types = [schema.type ?? "any"].flat();
  const { items } = schema;
  return types
    .map((type) => (type === "array" && items ? `list of ${typeText(items)}` : type))
    .join(" | ");
}

/** @param {Schema} schema */
function boundsText({ minimum, maximum, maxLength, default: usual, examples }) {
  const isBounded = minimum !== undefined && maximum !== undefined;
  return [
    isBounded && `From ${minimum} to ${maximum}.`,
    maxLength && `Up to ${maxLength} characters.`,
    usual !== undefined && `By default ${usual}.`,
    examples && `As in ${examples.join(" or ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/**
 * The fields of an object, or of a list's objects, each followed by its own.
 * @param {Schema} schema
 * @param {number} depth
 * @returns {Row[]}
 */
function fieldRows(schema, depth) {
  if (schema.items) {
    return fieldRows(schema.items, depth);
  }
  if (schema.oneOf) {
    return schema.oneOf.flatMap((form, index) => [
      { name: "", note: index === 0 ? "either" : "or", schema: form, depth },
      ...fieldRows(form, depth + 1),
    ]);
  }
  const fields = Object.entries({ ...schema.properties, ...schema.patternProperties });
  return fields.flatMap(([name, field]) => {
    // Where the description lists none as required, all are sent.
    const note = schema.required?.includes(name) === false ? "optional" : "";
    return [{ name, schema: field, depth, note }, ...fieldRows(field, depth + 1)];
  });
}

/** @param {Row} row */
function tableRow({ name, schema, depth, note }) {
  const heading = el("th", { scope: "row" }, el("code", {}, name), " ", span("soft", note));
  heading.style.setProperty("--depth", String(depth));
  const meaning = schema.description ?? schema.items?.description ?? "";
  return el(
    "tr",
    {},
    heading,
    el("td", { class: "soft" }, typeText(schema)),
    el("td", {}, meaning, " ", span("soft", boundsText(schema))),
  );
}

/**
 * @param {string} firstColumn
 * @param {Row[]} rows
 */
function table(firstColumn, rows) {
  if (rows.length === 0) {
    return null;
  }
  const headings = [firstColumn, "Type", "Meaning"].map((text) => el("th", { scope: "col" }, text));
  const head = el("thead", {}, el("tr", {}, ...headings));
  return div("fields", el("table", {}, head, el("tbody", {}, ...rows.map(tableRow))));
}

/** @param {Schema} schema */
export function fieldTable(schema) {
  return table("Field", fieldRows(schema, 0));
}

/** @param {Parameter[]} parameters */
export function parameterTable(parameters) {
  const rows = parameters.map(({ name, schema, required, description }) => ({
    name,
    schema: { ...schema, description: [description, schema.description].join(" ") },
    depth: 0,
    note: required ? "required" : "",
  }));
  return table("Parameter", rows);
}
