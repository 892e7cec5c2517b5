import { isList, isObject, itemsOf, type Json, type JsonObject, keysOf, member } from "../../core/json.ts";
import { renewAllowance } from "../regex/allowance.ts";
import { ecmaMatcher, nativeRegex } from "../regex/matcher.ts";
import { IN_PLACE } from "./keywords.ts";
import { withApplied } from "./references.ts";

/** A tool's `schema`. Omitted, the tool takes no arguments; `true` takes any object. */
export type ToolSchema = JsonObject | true | undefined;

/** To name an argument under `not` is no way to accept it. */
const NAMING = IN_PLACE.filter((keyword) => keyword !== "not");

/** What some schemas, with all that they apply, say of an object's members. */
interface Members {
  readonly parts: readonly JsonObject[];
  readonly names: ReadonlySet<string>;
  readonly patterns: readonly string[];
  /** The schema admits members that it does not name. */
  readonly isOpen: boolean;
}

const stringsOf = (value: Json | undefined) => itemsOf(value).filter((item) => typeof item === "string");
const restOf = (schema: JsonObject) => schema.additionalProperties ?? schema.unevaluatedProperties;

function namesIn(schema: JsonObject): string[] {
  const dependents = [schema.dependentRequired, schema.dependencies].filter(isObject).flatMap(Object.values);
  return [...keysOf(schema.properties), ...stringsOf(schema.required), ...dependents.flatMap(stringsOf)];
}

export function membersOf(root: JsonObject, schemas: readonly JsonObject[] = [root]): Members {
  const parts = withApplied(root, schemas, NAMING);
  return {
    parts,
    names: new Set(parts.flatMap(namesIn)),
    patterns: parts.flatMap((part) => keysOf(part.patternProperties)),
    isOpen: parts.some((part) => Boolean(restOf(part))),
  };
}

export function namedArguments(schema: ToolSchema): string[] {
  return isObject(schema) ? [...membersOf(schema).names] : [];
}

function mayMatch(pattern: string, key: string): boolean {
  try {
    renewAllowance();
    return ecmaMatcher(nativeRegex(pattern))(key);
  } catch {
    // A broken pattern is reported on its own.
    return true;
  }
}

function holdsNoObject({ type, items }: JsonObject): boolean {
  const mayHoldOne = (name: Json) => name === "object" || (name === "array" && !isObject(items));
  return type !== undefined && ![type].flat().some(mayHoldOne);
}

/** Whether a dotted path can exist. If not, `depth` is the index of the key that cannot, and `known` those that can. */
export function argumentsAt(
  schema: ToolSchema,
  path: readonly string[],
): { exists: true } | { exists: false; depth: number; known: readonly string[] } {
  if (schema === true) return { exists: true };
  if (path.length === 1 && member(schema?.properties, path[0] as string) !== undefined) return { exists: true };
  const root = schema ?? {};
  let schemas = [root];
  for (const [depth, key] of path.entries()) {
    // A path may pass through a list to the fields of its items.
    const { parts, names, patterns, isOpen } = membersOf(root, withApplied(root, schemas, [...NAMING, "items"]));
    if (depth > 0 && parts.every(holdsNoObject)) return { exists: false, depth, known: [] };
    const isListed = depth === 0 || parts.some((part) => keysOf(part.properties).length > 0 || restOf(part) === false);
    if (!names.has(key)) {
      const exists = isOpen || !isListed || patterns.some((pattern) => mayMatch(pattern, key));
      return exists ? { exists } : { exists, depth, known: [...names] };
    }
    schemas = parts.map((part) => member(part.properties, key)).filter(isObject);
    if (schemas.length === 0) break;
  }
  return { exists: true };
}

function hide(part: Record<string, Json | undefined>, pinned: readonly string[]): void {
  const isShown = (name: Json) => !pinned.includes(name as string);
  if (isObject(part.properties)) {
    part.properties = Object.fromEntries(Object.entries(part.properties).filter(([name]) => isShown(name)));
  }
  if (isList(part.required)) part.required = part.required.filter(isShown);
}

/** A copy in which references to a pinned argument, which is about to go, point into `$defs`. */
function keepingReferences(schema: JsonObject, pinned: readonly string[]): JsonObject {
  const moved: Record<string, Json | undefined> = {};
  const text = JSON.stringify(schema).replace(/"\$ref":"#\/properties\/([^"/]+)/g, (whole, name: string) => {
    if (!pinned.includes(name)) return whole;
    const key = `shared${pinned.indexOf(name)}`;
    moved[key] = member(schema.properties, name);
    return `"$ref":"#/$defs/${key}`;
  });
  const copy = JSON.parse(text);
  if (Object.keys(moved).length > 0) copy.$defs = { ...copy.$defs, ...moved };
  return copy;
}

/** The schema that the model is shown: always an object with `properties`, and without the pinned arguments. */
export function listedSchema(schema: ToolSchema, pinned: readonly string[]): JsonObject {
  if (schema === undefined) return { type: "object", properties: {} };
  if (schema === true) return { type: "object", properties: {}, additionalProperties: true };
  const shown = pinned.length > 0 ? keepingReferences(schema, pinned) : schema;
  if (pinned.length > 0) for (const part of membersOf(shown).parts) hide(part, pinned);
  return { ...shown, type: "object", properties: shown.properties ?? {} };
}
