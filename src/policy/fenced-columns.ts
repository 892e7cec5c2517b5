import { isList, type Json, type JsonObject, member, memberAt } from "../core/json.ts";
import type { Definition } from "./lock.ts";

type Option = { enum?: Json[] | undefined; items?: { properties?: { column?: Option } } };

/**
 * The schema of a SQL tool, without the filters on columns that its `returns` keeps from the model, which could
 * otherwise read such a column by guessing. One that the tool pins or scopes stays, as a plain argument.
 */
export function withoutFencedColumns({ schema, call }: Definition, tool: Json | undefined): JsonObject {
  const [returns, columns] = [member(tool, "returns"), member(call, "columns")];
  if (!isList(returns) || !isList(columns) || ["$", "rows", "rows[*]"].some((all) => returns.includes(all))) {
    return schema;
  }
  const names = columns.map((column) => member(column, "name"));
  const shown = names.filter((name) => returns.includes(`rows[*].${name}`));
  const isBound = (name: string) => ["pins", "scope"].some((key) => memberAt(tool, [key, name]) !== undefined);

  const kept = Object.entries((schema.properties ?? {}) as Record<string, Option>).flatMap(
    ([name, property]): [string, Option][] => {
      if (names.includes(name)) return shown.includes(name) || isBound(name) ? [[name, property]] : [];
      const copy = structuredClone(property);
      // `order_by` is a choice of column, and so is the `column` of each condition in `where`.
      const choice = copy.items?.properties?.column ?? copy;
      choice.enum &&= choice.enum.filter((column) => shown.includes(column));
      return choice.enum?.length === 0 ? [] : [[name, copy]];
    },
  );
  return { ...schema, properties: Object.fromEntries(kept) };
}
