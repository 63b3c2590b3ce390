// All the names that a program may rely on, one a line.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildFolder, rootFolder } from "../support/folders.js";
import { operations, resolve } from "../support/openapi.js";

function helpOf(program) {
  return execFileSync(join(buildFolder, program), ["--help"], { encoding: "utf8" });
}

function flagsIn(help) {
  const entries = help.match(/^ +(-\w, )?--[\w-]+/gm) ?? [];
  return entries.flatMap((entry) => entry.trim().split(", "));
}

function commandLines(program) {
  const help = helpOf(program);
  const commands = help.match(/(?<=^ {2})[a-z]+ [a-z]+\b/gm) ?? [];
  return [...commands, ...flagsIn(help)].map((name) => `${program} ${name}`);
}

/** Each field below `place`, with each of its types and fixed values. */
function fieldLines(place, reference) {
  const schema = resolve(reference);
  const fields = Object.entries({ ...schema.properties, ...schema.patternProperties });
  const forms = schema.enum ?? [schema.type ?? []].flat();
  return [
    ...forms.map((form) => `${place}: ${form}`),
    ...fields.flatMap(([name, field]) => fieldLines(`${place}.${name}`, field)),
    ...(schema.items ? fieldLines(`${place}[]`, schema.items) : []),
    ...(schema.oneOf ?? []).flatMap((form) => fieldLines(place, form)),
  ];
}

function bodyLines(place, body) {
  return Object.entries(resolve(body).content ?? {}).flatMap(([type, { schema }]) => [
    `${place} as ${type}`,
    ...(schema ? fieldLines(place, schema) : []),
  ]);
}

function routeLines({ method, path, operationId, parameters, requestBody = {}, responses }) {
  const successes = Object.entries(responses).filter(([status]) => status.startsWith("2"));
  const required = parameters.filter((each) => each.required).map(({ name }) => name);
  const lines = [
    `is ${method} ${path}`,
    `requires [${required.sort()}]`,
    ...parameters.flatMap(({ name, schema }) => fieldLines(`parameter ${name}`, schema)),
    ...bodyLines("request", requestBody),
    ...successes.map(([status]) => `status ${status}`),
    ...successes.flatMap(([, reply]) => bodyLines("reply", reply)),
  ];
  return lines.map((line) => `${operationId} ${line}`);
}

/** The columns of each table and view that schema/trace.sql does not call private. */
export function publicTables() {
  const schema = readFileSync(join(rootFolder, "schema/trace.sql"), "utf8");
  const names = schema.match(/(?<=^CREATE (TABLE|VIEW) )\w+\b(?!.*-- private)/gm);
  const input = `${schema}
    SELECT m.name AS parent, c.name FROM sqlite_master m, pragma_table_info(m.name) c;`;
  const rows = JSON.parse(execFileSync("sqlite3", ["-init", "/dev/null", "-json"], { input }));
  const columnsOf = (table) => rows.filter((row) => row.parent === table).map((row) => row.name);
  return Object.fromEntries(names.map((table) => [table, columnsOf(table)]));
}

export function currentSurface() {
  const lines = [
    ...["tracedeck", "tracedeck-ingest"].flatMap(commandLines),
    ...operations.flatMap(routeLines),
    ...Object.entries(publicTables()).flatMap(([table, columns]) =>
      columns.map((column) => `column ${table}.${column}`),
    ),
  ];
  return [...new Set(lines)];
}
