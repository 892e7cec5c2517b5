import { isList, isObject, type Json, sameJson } from "../../core/json.ts";
import { sourceGrants } from "../../policy/compile.ts";
import type { Definition } from "../../policy/lock.ts";
import type { Source } from "../../policy/source.ts";
import type { McpSettings, SourceDocument } from "../../policy/source-shape.ts";
import { listedBriefly } from "../words.ts";
import { grantFindings } from "./access.ts";
import type { Comparison, ToolPair } from "./comparison.ts";
import { beyond, type Comparisons, compareKeys, type Finding, nothing } from "./finding.ts";
import { schemaFindings } from "./schema.ts";

type SourcePair = { old: Source; now: Source };

const about = (name: string, change: string, unproved = true): Finding[] => [
  { key: "sources", message: `Source "${name}" ${change}.`, unproved },
];

/** What an MCP source serves besides tools. */
function extrasOf({ kind, settings }: Source): string[] {
  const { resources = [], prompts = [], sampling }: McpSettings = kind === "mcp" ? settings : {};
  return [
    ...resources.map((uri) => `the resource ${uri}`),
    ...prompts.map((name) => `the prompt ${name}`),
    ...(sampling ? ["sampling"] : []),
  ];
}

function settingFindings({ old, now }: SourcePair): Finding[] {
  const address = ({ kind, settings }: Source) => ({ kind, ...settings, resources: 0, prompts: 0, sampling: 0 });
  if (!sameJson(address(old), address(now))) return about(now.name, "is reached or set up differently");
  const added = beyond(extrasOf(now), extrasOf(old));
  return added.length > 0 ? about(now.name, `now offers ${listedBriefly(added)}`, false) : [];
}

const SOURCE: Comparisons<SourceDocument, SourcePair> = {
  // Each of these four is the source's settings.
  mcp: settingFindings,
  openapi: nothing,
  graphql: nothing,
  sql: nothing,
  headers: ({ old, now }) =>
    sameJson(Object.fromEntries(old.headers), Object.fromEntries(now.headers))
      ? []
      : about(now.name, "gets other headers"),
  identity: ({ old, now }) =>
    beyond(old.needs.map(String), now.needs.map(String)).includes("id")
      ? about(now.name, "no longer needs a caller with an id", false)
      : [],
  timeout: nothing,
  refresh: ({ old, now }) => (now.refresh > old.refresh ? about(now.name, "is checked for drift less often") : []),
};

export function sourceFindings({ before, after }: Comparison): Finding[] {
  return [...after.links.sources].flatMap(([name, now]) => {
    const old = before.links.sources.get(name);
    if (old === undefined) return about(name, "is new, and Remit will start it or connect to it");
    const written = [before.document.sources?.[name], after.document.sources?.[name]];
    const extras = `the resources and prompts of source "${name}"`;
    return [
      ...compareKeys(SOURCE, written as never, { old, now }),
      ...(extrasOf(now).length > 0
        ? grantFindings(sourceGrants(before.document, name), sourceGrants(after.document, name), extras)
        : []),
    ];
  });
}

type DefinitionPair = { old: Definition; now: Definition };

const locked = (message: string): Finding[] => [{ key: "lock", message, unproved: true }];
const unchanged =
  (key: keyof Definition) =>
  ({ old, now }: DefinitionPair) =>
    sameJson(old[key], now[key]) ? [] : locked(`The locked ${key} has changed.`);

/** A source's words reach the model, so here even a description counts. */
const DEFINITION: Comparisons<Definition, DefinitionPair> = {
  title: unchanged("title"),
  description: unchanged("description"),
  outputSchema: unchanged("outputSchema"),
  annotations: unchanged("annotations"),
  call: unchanged("call"),
  schema: ({ old, now }) => {
    if (sameJson(old.schema, now.schema)) return [];
    const wider = schemaFindings(old.schema, now.schema);
    const hasNewText = beyond(proseIn(now.schema), proseIn(old.schema)).length > 0;
    return wider.length === 0 && hasNewText ? locked("The locked schema has new text for the model.") : wider;
  },
};

/** Every string in a schema, apart from the names of types. */
function proseIn(value: Json | undefined): string[] {
  if (typeof value === "string") {
    return /^(string|number|integer|boolean|object|array|null)$/.test(value) ? [] : [value];
  }
  if (isList(value)) return value.flatMap(proseIn);
  return isObject(value)
    ? Object.entries(value).flatMap(([key, item]) => (key === "required" ? [] : proseIn(item)))
    : [];
}

export function routeFindings({ before, after }: ToolPair): Finding[] {
  const [old, now] = [before, after].map(({ loaded, tool }) => loaded.links.routes.get(tool.name));
  if (old === undefined && now === undefined) return [];
  if (old && now && old.source.name === now.source.name && old.name === now.name) {
    return compareKeys(DEFINITION, [old.definition, now.definition], { old: old.definition, now: now.definition });
  }
  const where = now ? `as "${now.name}" of source "${now.source.name}"` : "in the host, not at a source";
  return [{ key: "source", message: `The tool now runs ${where}.`, unproved: true }];
}
