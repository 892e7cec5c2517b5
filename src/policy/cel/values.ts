import { isList, isObject, type Json } from "../../core/json.ts";

export function kindOf(value: unknown): string {
  if (value === null || typeof value !== "object") return value === null ? "null" : typeof value;
  if (isList(value)) return "list";
  if (value instanceof Map || value.constructor === Object) return "map";
  if (value instanceof Date) return "timestamp";
  // The bundler may put an underscore before the name of one of the library's classes.
  return value.constructor.name.toLowerCase().replace(/^_/, "");
}

export function entriesOf(map: unknown): [string, unknown][] {
  return map instanceof Map ? [...map] : Object.entries(map as object);
}

export function finite(value: number): number {
  if (!Number.isFinite(value)) throw new Error("the result is not a finite number");
  return value;
}

/** The library tells an object's type by its `constructor`, so an object that has such a key goes in as a `Map`. */
export function toCel(value: unknown): unknown {
  return hasConstructorKey(value) ? withMaps(value) : value;
}

function hasConstructorKey(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (isList(value)) return value.some(hasConstructorKey);
  for (const key in value) if (key === "constructor" || hasConstructorKey(value[key as keyof object])) return true;
  return false;
}

function withMaps(value: unknown): unknown {
  if (isList(value)) return value.map(withMaps);
  return isObject(value) ? new Map(Object.entries(value).map(([key, item]) => [key, withMaps(item)])) : value;
}

export function toJson(value: unknown): Json {
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number" || typeof value === "bigint") return finite(Number(value));
  if (isList(value)) return value.map(toJson);
  if (value instanceof Date) return value.toISOString();
  if (kindOf(value) !== "map") throw new Error(`a ${kindOf(value)} is not JSON`);
  return Object.fromEntries(
    entriesOf(value).flatMap(([key, item]) => (item === undefined ? [] : [[key, toJson(item)]])),
  );
}

/** About how many steps one pass over the value takes. */
export function sizeOf(value: unknown): number {
  if (typeof value === "string") return 1 + value.length / 8;
  if (typeof value !== "object" || value === null) return 1;
  return (value instanceof Map ? [...value.values()] : Object.values(value)).reduce(
    (sum, item) => sum + sizeOf(item),
    1,
  );
}
