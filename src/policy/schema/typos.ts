import { distance } from "fastest-levenshtein";
import type { JsonObject } from "../../core/json.ts";
import { quote } from "../../core/text.ts";
import type { Place, Problem } from "../problem.ts";
import { ASSERTIONS, HOLDS_SCHEMAS, walk } from "./keywords.ts";

const ENFORCED = new Set([...ASSERTIONS, ...HOLDS_SCHEMAS, "$ref"]);
const ANNOTATIONS = new Set(["title", "description", "default", "examples", "$id", "id", "$schema", "ref"]);
const HABITS = new Map([
  ["min", "minimum"],
  ["max", "maximum"],
  ["regex", "pattern"],
]);

function intendedKeyword(key: string): string | undefined {
  const plain = key.toLowerCase().replace(/[_\s-]/g, "");
  const slips = plain.length > 7 ? 2 : plain.length > 3 ? 1 : 0;
  const near = [...ENFORCED].map((keyword) => ({ keyword, gap: distance(plain, keyword.toLowerCase()) }));
  return HABITS.get(plain) ?? near.filter(({ gap }) => gap <= slips).sort((a, b) => a.gap - b.gap)[0]?.keyword;
}

const FORMATS = "date time date-time duration uri uri-reference url email hostname ipv4 ipv6 uuid".split(" ");

/** Other formats are let be, since tools make up their own: `uint32`, `uuid4`, `iri`. */
function intendedFormat(name: string): string | undefined {
  if (FORMATS.includes(name) || name === "iri-reference") return undefined;
  const plain = name.toLowerCase().replace(/[_\s-]/g, "");
  const letters = (text: string) => [...text].sort().join("");
  return FORMATS.find((format) => {
    const known = format.replace("-", "");
    return letters(plain) === letters(known) || (known.length > 4 && distance(plain, known) === 1);
  });
}

function formatTypos({ format }: JsonObject, place: Place): Problem[] {
  const meant = typeof format === "string" ? intendedFormat(format) : undefined;
  if (!meant) return [];
  const message = `${quote(format ?? null)} is not a known format, so it would check nothing`;
  return [{ place: [...place, "format"], message, help: `Did you mean "${meant}"?` }];
}

/** Near misses of a keyword or a format. JSON Schema ignores them, so the limit that was meant is not kept. */
export function keywordTypos(root: JsonObject): Problem[] {
  const problems: Problem[] = [];
  walk(root, [], (schema, place) => {
    problems.push(...formatTypos(schema, place));
    for (const key of Object.keys(schema)) {
      const meant =
        ENFORCED.has(key) || ANNOTATIONS.has(key) || key.startsWith("x-") ? undefined : intendedKeyword(key);
      if (!meant) continue;
      const message = `${quote(key)} is not a JSON Schema keyword, so it would check nothing`;
      const help = `Did you mean "${meant}"? Start a keyword of your own with "x-".`;
      problems.push({ place: [...place, key], atKey: true, message, help });
    }
  });
  return problems;
}
