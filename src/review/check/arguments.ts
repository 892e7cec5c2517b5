// Guesses what an argument is for from its name and format.

import { isObject, type JsonObject, member } from "../../core/json.ts";
import { oncePer } from "../../core/once.ts";
import { membersOf } from "../../policy/schema/arguments.ts";
import { withApplied } from "../../policy/schema/references.ts";
import type { ToolFacts } from "../tool-facts.ts";

export type Purpose = "tenant" | "path" | "url" | "command" | "recipient";

export interface Argument {
  readonly path: readonly string[];
  readonly purpose: Purpose;
  /** It is pinned, scoped, or held to a list by its schema. */
  readonly isBound: boolean;
}

const MOST_DEPTH = 3;

const NAMES: [Purpose, RegExp][] = [
  [
    "tenant",
    /(^|_)(tenant|org|organi[sz]ation|workspace|company)(_(ids?|uuid|slug|name|key))?$|^(account|customer)_id$/,
  ],
  ["url", /(^|_)(urls?|uris?|href|endpoint|webhook)$|^link$/],
  [
    "path",
    /^(?!(json|url|key|x)_path$)(.*_)?(paths?|file|files|filepath|filename|file_name|dir|directory|folder|cwd)$/,
  ],
  ["command", /^(shell_)?(command|cmd)(_line)?$/],
  ["recipient", /^(to|cc|bcc|recipients?|(to|recipient)_(email|address)|phone(_number)?)$/],
];
const FORMATS: JsonObject = { uri: "url", url: "url", iri: "url", "uri-reference": "url" };

/** `filePath` and `file-path` as `file_path`. */
export function snakeCase(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[-. ]/g, "_")
    .toLowerCase();
}

function purposeOf(name: string, parts: readonly JsonObject[]): Purpose | undefined {
  const types = parts.flatMap(({ type }) => type ?? []);
  const byFormat = parts.map(({ format }) => member(FORMATS, String(format))).find(Boolean) as Purpose | undefined;
  const spelt = snakeCase(name);
  const purpose = byFormat ?? NAMES.find(([, pattern]) => pattern.test(spelt))?.[0];
  const fits = types.length === 0 || types.includes("string") || types.every((type) => type === "array");
  const isNumbered = purpose === "tenant" && (types.includes("integer") || types.includes("number"));
  return fits || isNumbered ? purpose : undefined;
}

/** The arguments, at any depth, whose purpose can be guessed. */
export const tellingArguments = oncePer(({ loaded, tool }: ToolFacts): Argument[] => {
  const root = loaded.schemaOf(tool.name);
  if (!isObject(root)) return [];
  const within = (schemas: readonly JsonObject[], above: readonly string[]): Argument[] => {
    const { parts, names } = membersOf(root, schemas);
    return [...names].flatMap((name) => {
      const path = [...above, name];
      const own = parts.map(({ properties }) => member(properties, name)).filter(isObject);
      const applied = withApplied(root, own, ["allOf", "anyOf", "oneOf", "items"]);
      const isBound =
        tool.guarded.some((guarded) => guarded.every((key, depth) => key === path[depth])) ||
        applied.some((part) => part.enum !== undefined || part.const !== undefined);
      const purpose = purposeOf(name, applied);
      const goesOn = path.length < MOST_DEPTH && applied.some(({ properties }) => properties !== undefined);
      return [...(purpose ? [{ path, purpose, isBound }] : []), ...(goesOn ? within(applied, path) : [])];
    });
  };
  return within([root], []);
});
