// Guesses at calls that tell two versions of a tool apart. Nothing here has to be right: both policies judge each one.

import { resolve } from "node:path";
import { isList, isObject, itemsOf, type Json, type JsonObject, member } from "../../core/json.ts";
import { parse } from "../../policy/cel/compile.ts";
import { membersOf } from "../../policy/schema/arguments.ts";
import { withApplied } from "../../policy/schema/references.ts";
import { scopesIn } from "../../policy/scope-kinds.ts";
import type { PathSpec, ScopeKinds } from "../../policy/scope-shape.ts";
import { literalOf, nodesIn } from "../conditions.ts";
import { expressionsOf, type ToolFacts } from "../tool-facts.ts";

const WORD = "example";
const MOST_DEPTH = 4;
/** A recursive schema has no end, and a wide one multiplies at each level. */
const MOST_SCHEMAS = 100;
const FORMATS: JsonObject = {
  email: "someone@example.com",
  uri: "https://example.com/",
  date: "2030-01-31",
  "date-time": "2030-01-31T09:00:00Z",
  uuid: "00000000-0000-4000-8000-000000000000",
};
const STRANGERS = ["other", 1, 0, -1, 1_000_000, 0.5, true, false, null];

const around = (value: Json | undefined): Json[] => (typeof value === "number" ? [value, value + 1, value - 1] : []);

/** Values that a schema is likely to admit, the likeliest first. */
function schemaSamples(root: JsonObject, schema: Json | undefined, depth = 0, seen = { count: 0 }): Json[] {
  if (!isObject(schema) || depth > MOST_DEPTH || ++seen.count > MOST_SCHEMAS) return [WORD];
  const samples = withApplied(root, [schema], ["allOf", "anyOf", "oneOf"]).flatMap((part): readonly Json[] => {
    if (part.const !== undefined) return [part.const];
    if (isList(part.enum)) return part.enum;
    const inner = (child: Json | undefined) => schemaSamples(root, child, depth + 1, seen);
    const lengths = [part.minLength, part.maxLength].filter((length) => typeof length === "number" && length < 2000);
    const bounds = [part.minimum, part.maximum, part.exclusiveMinimum, part.exclusiveMaximum].flatMap(around);
    const required = itemsOf(part.required).map(String);
    const least = Object.fromEntries(required.map((name) => [name, inner(member(part.properties, name))[0]]));
    const byType: Record<string, () => Json[]> = {
      string: () => [
        member(FORMATS, String(part.format)) ?? WORD,
        ...lengths.map((length) => "x".repeat(Number(length))),
      ],
      number: () => [...bounds, 1],
      integer: () => [...bounds, 1],
      boolean: () => [false, true],
      array: () => inner(part.items).map((item) => [item]),
      object: () => [
        least,
        ...Object.entries(part.properties ?? {}).flatMap(([name, child]) =>
          inner(child).map((value) => ({ ...least, [name]: value })),
        ),
      ],
    };
    return [part.type ?? (bounds.length > 0 ? "number" : [])].flat().flatMap((type) => byType[String(type)]?.() ?? []);
  });
  return [...samples.slice(0, 50), WORD];
}

function pathSamples({ under, except = [] }: PathSpec, folder: string): string[] {
  const names = [`${WORD}.txt`, ...except.map((glob) => glob.replaceAll("**/", "").replace(/\*+/g, WORD))];
  return under.flatMap((root) => names.map((name) => resolve(folder, root, name)));
}

function scopeSamples(scope: ScopeKinds, folder: string): Json[] {
  const concrete = (host: string) => host.replace("*", "www");
  return scopesIn(scope).flatMap(({ in: list, path, url, email, shell }) => [
    ...itemsOf(list),
    ...(path ? pathSamples(path, folder) : []),
    ...(url?.hosts ?? []).flatMap((host) =>
      (url?.schemes ?? ["https"]).map((scheme) => `${scheme}://${concrete(host)}/`),
    ),
    ...(email?.domains ?? []).map((domain) => `someone@${concrete(domain)}`),
    ...[shell?.allow, shell?.ask, shell?.deny].flatMap((entries) => entries ?? []),
  ]);
}

/** Values to try for one argument, according to one version of the tool. */
function samplesFor({ loaded, tool, written }: ToolFacts, name: string): Json[] {
  const root = loaded.schemaOf(tool.name);

  const parts = isObject(root) ? membersOf(root).parts : [];
  const schemas = parts.map(({ properties }) => member(properties, name)).filter(isObject);
  const shaped = schemas.flatMap((schema) => schemaSamples(root as JsonObject, schema));
  const scoped = tool.scopes
    .filter(({ path }) => path[0] === name)
    .flatMap(({ argument, path }) =>
      scopeSamples(written.scope?.[argument] ?? {}, loaded.folder).map((value) =>
        path.slice(1).reduceRight<Json>((inner, key) => ({ [key]: inner }), value),
      ),
    );
  return [...(isList(shaped[0]) ? scoped.map((value) => [value]) : scoped), ...shaped];
}

/** The constants in a tool's conditions, and their neighbours. */
export function constantsOf(facts: ToolFacts): Json[] {
  const literals = expressionsOf(facts).flatMap((source) =>
    nodesIn(parse(source)).flatMap((node) => literalOf(node) ?? []),
  );
  const limits = facts.tool.budgets.map(({ limit }) => limit.cost);
  return [
    ...literals.flatMap((value) => (typeof value === "number" ? around(value) : value)),
    ...limits.flatMap(around),
  ];
}

/** A plain call of the newest version, and then that call with one argument changed or left out. */
export function* argumentSamples(
  versions: readonly [ToolFacts, ...ToolFacts[]],
  first?: string,
): Generator<JsonObject> {
  const [newest] = versions;
  const schema = newest.loaded.schemaOf(newest.tool.name);
  const members = isObject(schema) ? membersOf(schema) : undefined;
  const guarded = versions.flatMap(({ tool }) => tool.guarded.flatMap((path) => path.slice(0, 1)));
  const isFree = (name: string) => !newest.tool.pins.some(({ argument }) => argument === name);
  const names = [...new Set([...(members?.names ?? []), ...guarded])].filter(isFree);
  const required = new Set([...(members?.parts ?? []).flatMap((part) => part.required ?? []), ...guarded]);
  const call = (chosen: string[]) =>
    Object.fromEntries(chosen.map((name) => [name, samplesFor(newest, name)[0] ?? WORD]));
  const bases = [call(names.filter((name) => required.has(name))), call(names)];
  yield* bases;
  const constants = versions.flatMap(constantsOf);
  for (const name of new Set([...names.filter((name) => name === first), ...names, "extra"])) {
    const old = new Set(versions.slice(1).flatMap((facts) => samplesFor(facts, name)));
    const own = samplesFor(newest, name);
    const fresh = own.filter((each) => !old.has(each));
    for (const value of new Set([...fresh, ...constants, ...STRANGERS, undefined, ...old])) {
      for (const base of bases) yield { ...base, [name]: value };
    }
  }
}
