// The operations of schema/openapi.json, and a check of replies against it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import { rootFolder } from "./folders.js";

/** Clients must allow for new fields, but the server must send exactly those described. */
function closeObjects(_key, value) {
  if (!value?.properties) return value;
  return { required: Object.keys(value.properties), additionalProperties: false, ...value };
}

const text = readFileSync(join(rootFolder, "schema/openapi.json"), "utf8");
const { paths, components } = JSON.parse(text, closeObjects);
const ajv = new Ajv({ strict: false });

function resolve(item) {
  const [, , kind, name] = item.$ref?.split("/") ?? [];
  return kind ? components[kind][name] : item;
}

export const operations = Object.entries(paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({
    ...operation,
    path,
    method: method.toUpperCase(),
    parameters: (operation.parameters ?? []).map(resolve),
  })),
);

/** The operation's path, with a value for each {placeholder}. */
export function pathOf(operation, values) {
  return operation.path.replace(/\{(\w+)\}/g, (_, name) => values[name] ?? "0");
}

/** Asserts that the operation describes this response, and reads it. */
export async function assertDescribed(operation, response) {
  const { content } = resolve(operation.responses[response.status] ?? operation.responses.default);
  const type = response.headers.get("Content-Type")?.split(";")[0];
  const body = await response.text();
  assert.ok(content ? type in content : body === "", `${response.status} ${type} is not described`);
  if (content?.[type].schema) {
    const validate = ajv.compile({ ...content[type].schema, components });
    assert.ok(validate(JSON.parse(body)), JSON.stringify(validate.errors));
  }
}
