import { isList, isObject, type Json, setMember } from "../json.ts";
import { EACH, type ResultPath } from "./path.ts";

/** Keeps only the listed paths of a result. Undefined if the result does not have their shape. */
export function fence(result: Json, paths: readonly ResultPath[], depth = 0): Json | undefined {
  if (paths.some((path) => path.length === depth)) return result;
  // Null is how APIs say that a nested part is not there, and it carries no text.
  if (result === null && depth > 0) return null;
  const partOf = (path: ResultPath) => path[depth];
  if (isList(result)) {
    const inner = paths.filter((path) => partOf(path) === EACH);
    if (inner.length === 0) return undefined;
    const items = result.map((item) => fence(item, inner, depth + 1));
    return items.includes(undefined) ? undefined : (items as Json[]);
  }
  if (!isObject(result) || (paths.length > 0 && paths.every((path) => partOf(path) === EACH))) return undefined;
  const kept = {};
  for (const [key, value] of Object.entries(result)) {
    const inner = paths.filter((path) => partOf(path) === key);
    if (inner.length === 0 || value === undefined) continue;
    const fenced = fence(value, inner, depth + 1);
    if (fenced === undefined) return undefined;
    setMember(kept, key, fenced);
  }
  return kept;
}
