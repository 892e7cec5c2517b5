import { parseDuration } from "../core/duration.ts";
import type { JsonObject } from "../core/json.ts";
import { suggest } from "../core/suggest.ts";
import { messageOf, quote } from "../core/text.ts";
import { CALLER_FIELDS } from "../wire/caller.ts";
import type { Place, Problem } from "./problem.ts";
import type { GraphqlSettings, McpSettings, OpenapiSettings, SourceDocument, SqlSettings } from "./source-shape.ts";
import { parseTemplate, referencesOf, type Template } from "./template.ts";

const KINDS = ["mcp", "openapi", "graphql", "sql"] as const;
export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
/** The official MCP clients give up at 60 seconds, and the model should hear why a call failed. */
export const DEFAULT_TIMEOUT = "55s";
const LONGEST_TIMEOUT = parseDuration("1d");

type Kind =
  | { readonly kind: "mcp"; readonly settings: McpSettings }
  | { readonly kind: "openapi"; readonly settings: OpenapiSettings }
  | { readonly kind: "graphql"; readonly settings: GraphqlSettings }
  | { readonly kind: "sql"; readonly settings: SqlSettings };

/** A source as the policy sets it. References to the environment are still unfilled. */
export type Source = Kind & {
  readonly name: string;
  readonly headers: ReadonlyMap<string, Template>;
  /** Caller fields without which its tools are absent. */
  readonly needs: readonly (readonly string[])[];
  readonly timeout: number;
  readonly refresh: number;
};

export function compileSource(name: string, document: SourceDocument, problems: Problem[]): Source | undefined {
  const report = (within: Place, message: string, help?: string) =>
    void problems.push({ place: ["sources", name, ...within], message, help });
  const kind = kindOf(document);
  if (!kind) return report([], `a source needs exactly one of ${KINDS.join(", ")}`);

  const template = (within: Place, text: string, isHeader = false): Template => {
    try {
      const parsed = parseTemplate(text);
      for (const reference of referencesOf(parsed)) {
        if (reference.from !== "caller") continue;
        const [field = "", ...deeper] = reference.path;
        const isValue = CALLER_FIELDS.includes(field) && (field === "claims" ? deeper.length > 0 : deeper.length === 0);
        if (!isHeader) report(within, "only a header can take a value from the caller", "Pin an argument instead.");
        else if (!isValue) {
          report(within, `a caller has no value ${quote(reference.name)}`, suggest(field, CALLER_FIELDS));
        }
      }
      return parsed;
    } catch (error) {
      report(within, messageOf(error), "Write $${ for a literal ${.");
      return [];
    }
  };
  const isShort = typeof document[kind.kind] === "string";
  for (const [within, text] of addressesOf(kind)) template(isShort ? [kind.kind] : [kind.kind, ...within], text);

  const headers = new Map<string, Template>();
  for (const [header, text] of Object.entries(document.headers ?? {})) {
    const key = header.toLowerCase();
    if (!HEADER_NAME.test(header)) report(["headers", header], `${quote(header)} cannot be the name of a header`);
    if (headers.has(key)) report(["headers", header], `the header ${quote(header)} is set twice`);
    headers.set(key, template(["headers", header], text, true));
  }
  const mistake = mistakeIn(kind, headers.size > 0);
  if (mistake) report([kind.kind], mistake);

  const needs = [...headers.values()]
    .flatMap(referencesOf)
    .flatMap((each) => (each.from === "caller" ? [each.path] : []));
  return {
    ...kind,
    name,
    headers,
    needs: document.identity ? [["id"], ...needs] : needs,
    timeout: Math.min(Math.max(1, parseDuration(document.timeout ?? DEFAULT_TIMEOUT)), LONGEST_TIMEOUT),
    refresh: parseDuration(document.refresh ?? "5m"),
  };
}

/** The settings that shape a source's definitions. When they differ from the lock's, the lock is stale. */
export function shapingSettings(source: Source): JsonObject {
  const { kind } = source;
  if (kind === "mcp") return { kind };
  if (kind === "graphql") return { kind, select: source.settings.select };
  if (kind === "sql") return { kind, tables: source.settings.tables, limit: source.settings.limit };
  return { kind, hasOwnUrl: source.settings.url !== undefined, headers: [...source.headers.keys()].sort() };
}

function kindOf(document: SourceDocument): Kind | undefined {
  if (KINDS.filter((kind) => document[kind] !== undefined).length !== 1) return undefined;
  const { mcp, openapi, graphql, sql } = document;
  const long = <T>(given: string | T) => (typeof given === "string" ? { url: given } : given);
  if (mcp) return { kind: "mcp", settings: long(mcp) };
  if (graphql) return { kind: "graphql", settings: long(graphql) };
  if (sql) return { kind: "sql", settings: long(sql) };
  return openapi ? { kind: "openapi", settings: typeof openapi === "string" ? { spec: openapi } : openapi } : undefined;
}

/** Every text in the settings that may hold references, with its place. */
function addressesOf({ settings }: Kind): [Place, string][] {
  return Object.entries(settings).flatMap(([key, value]): [Place, string][] => {
    if (typeof value === "string") return [[[key], value]];
    if (key !== "args" && key !== "env") return [];
    return Object.entries<string>(value as never).map(([name, text]) => [[key, key === "args" ? +name : name], text]);
  });
}

function mistakeIn({ kind, settings }: Kind, hasHeaders: boolean): string | undefined {
  if (kind === "sql" && hasHeaders) return "a database takes no headers. To keep tenants apart, pin a column.";
  if (kind !== "mcp") return undefined;
  const { command, args, env, url } = settings;
  if ((command === undefined) === (url === undefined)) return 'an MCP source needs either "command" or "url".';
  if (url !== undefined && (args || env)) return '"args" and "env" go with "command", not with "url".';
  if (url !== undefined && !/^(https?:\/\/|\$\{)/i.test(url)) {
    return 'this is no URL. For a program, write {"command": …, "args": […]}.';
  }
  if (command !== undefined && hasHeaders) return 'a command takes no headers. Give it "env", or pin an argument.';
  return undefined;
}
