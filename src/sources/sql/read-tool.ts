import { isList, itemsOf, type Json, type JsonObject, member } from "../../core/json.ts";
import { quote } from "../../core/text.ts";
import type { Definition } from "../../policy/lock.ts";
import { NotSent } from "../connection.ts";
import { type Bound, type ColumnType, identifier, type Table } from "./database.ts";

const OPERATORS = ["=", "!=", "<", "<=", ">", ">=", "like", "in", "is null", "is not null"];
const LONGEST_LIST = 100;
const FILTERS: Record<Exclude<ColumnType, "opaque">, JsonObject> = {
  // Digits in a string too: a caller's tenant is always a string, and so is an id past 2^53.
  integer: { type: ["integer", "string"], pattern: "^(0|-?[1-9][0-9]*)$" },
  number: { type: "number" },
  exact: { type: ["number", "string"] },
  boolean: { type: "boolean" },
  string: { type: "string" },
  untyped: { type: ["string", "number"] },
};

export type Read = Table & { readonly limit: number };

/** A column keeps its name as an argument, so an option with the same name gives way. */
function option(table: Table, name: string): string {
  return table.columns.some((column) => column.name.toLowerCase() === name) ? option(table, `_${name}`) : name;
}

export function defineRead(read: Read): Definition {
  const filters = read.columns.flatMap(({ name, type }) => (type === "opaque" ? [] : [[name, FILTERS[type]] as const]));
  const column = { type: "string", enum: filters.map(([name]) => name) };
  const value = { anyOf: [{ type: "string" }, { type: "number" }, { type: "boolean" }] };
  const condition = {
    type: "object",
    properties: {
      column,
      op: { type: "string", enum: OPERATORS },
      value: { anyOf: [...value.anyOf, { type: "array", items: value, minItems: 1, maxItems: LONGEST_LIST }] },
    },
    required: ["column", "op"],
    additionalProperties: false,
  };
  const comparing = {
    [option(read, "where")]: { type: "array", items: condition, maxItems: 20, description: "All must hold." },
    [option(read, "order_by")]: column,
    [option(read, "descending")]: { type: "boolean" },
  };
  const columns = read.columns.map(({ name }) => name).join(", ");
  return {
    description:
      `Reads up to ${read.limit} rows of ${read.name} (${columns}). ` +
      'An argument named after a column keeps the rows that equal it. "more" in the result says that rows remain.',
    schema: {
      type: "object",
      properties: {
        ...Object.fromEntries(filters),
        ...(filters.length > 0 && comparing),
        [option(read, "limit")]: { type: "integer", minimum: 1, maximum: read.limit },
        [option(read, "offset")]: { type: "integer", minimum: 0, maximum: 1_000_000 },
      },
    },
    annotations: { readOnlyHint: true },
    call: read,
  };
}

/** Names come from the lock and values are bound. It selects one row past `limit`, to tell whether more remain. */
export function buildSelect(read: Read, args: JsonObject, placeholder: (position: number) => string) {
  const values: Bound[] = [];
  const given = (name: string) => member(args, option(read, name));
  const bind = (value: Json | undefined) => {
    if (value === undefined || typeof value === "object") throw new NotSent("a comparison needs one plain value");
    // PostgreSQL refuses it, and one SQLite driver would compare only the text before it.
    if (String(value).includes("\0")) throw new NotSent("a value cannot hold a NUL character");
    return placeholder(values.push(value));
  };
  const column = (name: Json | undefined) => {
    const found = read.columns.find((each) => each.name === name);
    if (!found) throw new NotSent(`${quote(name ?? null)} is not a listed column`);
    return `t.${identifier(found.name)}`;
  };
  const compare = (name: Json | undefined, op: Json | undefined, value: Json | undefined) => {
    if (op === "is null" || op === "is not null") return `${column(name)} ${op}`;
    if (op === "in") return `${column(name)} in (${(isList(value) ? value : [value]).map(bind).join(", ")})`;
    // PostgreSQL refuses it only on a row that matches up to there, and that may be a row which the pins leave out.
    if (op === "like" && String(value).replaceAll("\\\\", "").endsWith("\\")) {
      throw new NotSent("a pattern cannot end in a single backslash");
    }
    if (op === "like") return `cast(${column(name)} as text) like ${bind(value)}`;
    if (!OPERATORS.includes(op as string)) throw new NotSent(`${quote(op ?? null)} is not an operator`);
    return `${column(name)} ${op} ${bind(value)}`;
  };

  const where = given("where");
  const conditions = [
    ...read.columns.filter(({ name }) => Object.hasOwn(args, name)).map(({ name }) => compare(name, "=", args[name])),
    ...itemsOf(where).map((each) => compare(member(each, "column"), member(each, "op"), member(each, "value"))),
  ];
  const first = given("order_by") === undefined ? [] : [column(given("order_by"))];
  const order = [...first, ...read.key.map((name) => `t.${identifier(name)}`)];
  const direction = given("descending") === true ? " desc" : "";
  const limit = Math.max(0, Math.min(Number(given("limit") ?? read.limit), read.limit));
  const shown = read.columns.map(
    ({ name, type }) => `${type === "exact" ? `cast(${column(name)} as text)` : column(name)} as ${identifier(name)}`,
  );
  const statement = [
    `select ${shown.join(", ")}`,
    `from ${read.schema ? `${identifier(read.schema)}.` : ""}${identifier(read.name)} t`,
    conditions.length > 0 && `where ${conditions.join(" and ")}`,
    order.length > 0 && `order by ${order.map((each) => each + direction).join(", ")}`,
    `limit ${bind(limit + 1)} offset ${bind(given("offset") ?? 0)}`,
  ];
  return { statement: statement.filter(Boolean).join(" "), values, limit };
}
