import { isList, isObject, type Json, setMember } from "../json.ts";
import type { Tool } from "../policy.ts";
import type { ResultReply } from "../reply.ts";
import type { ResultRequest } from "../request.ts";
import { EACH, type ResultPath } from "./path.ts";

const FAILED = "The tool failed. The policy does not show its error.";
const NO_REPLY = "The tool gave no clear answer. The policy does not show its error.";
const WRONG_SHAPE = "The result does not have the shape that the policy expects.";

/** What the model may see of a result. */
export function shownResult(
  { returns }: Tool,
  { ok, result }: ResultRequest,
): Pick<ResultReply, "result" | "withheld"> {
  if (result === undefined) return {};
  if (returns === undefined || returns.some((path) => path.length === 0)) return { result };
  // The paths describe a result. An error that happens to have a field of the same name is not one.
  if (ok !== true) return { withheld: ok === false ? FAILED : NO_REPLY };
  const fenced = fence(result, returns, 0);
  // With none of the listed fields, `{"error": …}` would come out as `{}` and look like success.
  const isForeign = returns.length > 0 && isEmptyObject(fenced) && !isEmptyObject(result);
  return fenced === undefined || isForeign ? { withheld: WRONG_SHAPE } : { result: fenced };
}

function isEmptyObject(value: Json | undefined): boolean {
  return isObject(value) && Object.keys(value).length === 0;
}

/** Keeps only the listed paths of a value. Undefined if the value does not have their shape. */
function fence(result: Json, paths: readonly ResultPath[], depth: number): Json | undefined {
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
