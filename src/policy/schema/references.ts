import { isList, isObject, type Json, type JsonObject, member } from "../../core/json.ts";
import { oncePer } from "../../core/once.ts";
import type { Place } from "../problem.ts";
import { REFERENCES, schemasIn } from "./keywords.ts";

interface Target {
  readonly schema: JsonObject | boolean;
  readonly place: Place;
}

interface Index {
  /** The address against which each schema's references are read. */
  readonly bases: Map<JsonObject, string>;
  /** Schemas by `$id` and by anchor. */
  readonly named: Map<string, Target>;
}

const DEFAULT_BASE = "remit:/schema";

function locate(reference: string, base: string): { address: string; fragment: string } {
  const [path = "", fragment = ""] = reference.split("#");
  return { address: path === "" ? base : (URL.parse(path, base)?.href ?? path), fragment };
}

const indexOf = oncePer((root: JsonObject): Index => {
  const index: Index = { bases: new Map(), named: new Map() };
  function add(schema: JsonObject, place: Place, base: string): void {
    const { address, fragment } = locate(typeof schema.$id === "string" ? schema.$id : "", base);
    index.bases.set(schema, address);
    for (const anchor of ["", fragment, schema.$anchor, schema.$dynamicAnchor]) {
      const name = `${address}#${anchor}`;
      if (typeof anchor === "string" && !index.named.has(name)) index.named.set(name, { schema, place });
    }
    for (const [keyword, value] of Object.entries(schema)) {
      for (const [inner, below] of schemasIn(keyword, value)) add(inner, [...place, keyword, ...below], address);
    }
  }
  add(root, [], DEFAULT_BASE);
  return index;
});

export function keysIn(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** Follows a JSON pointer from a value that stands at `start`. */
export function follow(from: Json, start: Place, pointer: string): { value: Json | undefined; place: Place } {
  let value: Json | undefined = from;
  const place = [...start];
  for (const key of keysIn(pointer)) {
    place.push(isList(value) ? Number(key) : key);
    value = isList(value) ? value[Number(key)] : member(value, key);
  }
  return { value, place };
}

function decoded(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    // Generators leave a "%" in a name unescaped.
    return fragment;
  }
}

/** What a reference in `from` points at. Nothing outside `root` is ever fetched. */
export function resolve(root: JsonObject, from: JsonObject, reference: string): Target | undefined {
  const { bases, named } = indexOf(root);
  const { address, fragment } = locate(reference, bases.get(from) ?? bases.get(root) ?? DEFAULT_BASE);
  if (!fragment.startsWith("/")) return named.get(`${address}#${fragment}`);
  const resource = named.get(`${address}#`);
  if (!resource) return undefined;
  const { value, place } = follow(resource.schema, resource.place, decoded(fragment));
  return isObject(value) || typeof value === "boolean" ? { schema: value, place } : undefined;
}

/** The schemas that `schema` applies by reference or through one of `keywords`. */
export function appliedBy(root: JsonObject, schema: JsonObject, keywords: readonly string[]): JsonObject[] {
  const applied = keywords.flatMap((keyword) => schemasIn(keyword, schema[keyword]).map(([inner]) => inner));
  for (const keyword of REFERENCES) {
    const reference = schema[keyword];
    const target = typeof reference === "string" ? resolve(root, schema, reference)?.schema : undefined;
    if (isObject(target)) applied.push(target);
  }
  return applied;
}

/** `schemas` and all that they apply, however indirectly. */
export function withApplied(
  root: JsonObject,
  schemas: readonly JsonObject[],
  keywords: readonly string[],
): JsonObject[] {
  const found = new Set(schemas);
  for (const schema of found) for (const applied of appliedBy(root, schema, keywords)) found.add(applied);
  return [...found];
}
