import type { Json } from "../core/json.ts";
import type { Caller } from "../core/request.ts";
import { readName, readObject, unknownKey, wrongField } from "./fields.ts";
import { MAX_NAME_LENGTH } from "./limits.ts";

export const CALLER_FIELDS: readonly string[] = ["id", "roles", "tenant", "surface", "agent", "task", "claims"];
export const NOBODY: Caller = Object.freeze({});

const MAX_ROLES = 1024;

/** Makes a value the request's own. Text that was just parsed needs no copy. */
export type Own = (value: unknown) => Json;

/** Throws `Unreadable`. */
export function readCaller(value: unknown, own: Own): Caller {
  if (value === undefined || value === null) return NOBODY;
  const given = readObject(value, "caller");
  const caller: { -readonly [Field in keyof Caller]: Caller[Field] } = {};
  for (const key in given) {
    const item = given[key];
    if ((item === undefined || item === null || item === "") && CALLER_FIELDS.includes(key)) continue;
    if (key === "id") caller.id = readName(item, "caller.id");
    else if (key === "tenant") caller.tenant = readName(item, "caller.tenant");
    else if (key === "roles") caller.roles = readRoles(item);
    else if (key === "surface") caller.surface = readName(item, "caller.surface");
    else if (key === "agent") caller.agent = readName(item, "caller.agent");
    else if (key === "task") caller.task = readName(item, "caller.task");
    else if (key === "claims") caller.claims = readObject(own(item), "caller.claims");
    else throw unknownKey(key, "a caller", CALLER_FIELDS);
  }
  return caller;
}

function readRoles(value: unknown): string[] {
  const roles: unknown[] | undefined = Array.isArray(value) && value.length <= MAX_ROLES ? value.slice() : undefined;
  if (roles?.findIndex(isNoRole) === -1) return roles as string[];
  throw wrongField("caller.roles", `a list of at most ${MAX_ROLES} strings`);
}

function isNoRole(value: unknown): boolean {
  return typeof value !== "string" || value.length > MAX_NAME_LENGTH;
}
