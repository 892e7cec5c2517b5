import { existsSync } from "node:fs";
import { basename, dirname, extname, isAbsolute, resolve } from "node:path";
import { asText, isList, isObject, itemsOf, type Json, type JsonObject, member, memberAt } from "../core/json.ts";
import { messageOf, quote } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { diagnose } from "../policy/diagnostics.ts";
import { parseJsonc } from "../policy/jsonc.ts";
import type { SourceDocument } from "../policy/source-shape.ts";
import { readTextFile } from "../policy/text-file.ts";
import { type Translate, translator } from "./client-values.ts";

/** Where clients keep their servers: most of them, VS Code (two places), Zed, and Codex. */
const SECTIONS = [["mcpServers"], ["servers"], ["mcp", "servers"], ["context_servers"], ["mcp_servers"]];
const TOOL_FILTERS = ["includeTools", "excludeTools", "disabledTools", "enabled_tools", "disabled_tools"];

const isPlain = (value: Json | undefined) => typeof value !== "object" || value === null;
const FORMS = [
  [["cwd", "bearer_token_env_var"], "text", isPlain],
  [["args", "env_vars"], "a list of texts", (value: Json | undefined) => isList(value) && value.every(isPlain)],
  [
    ["env", "headers", "http_headers", "env_http_headers"],
    "an object of texts",
    (value: Json | undefined) => isObject(value) && Object.values(value).every(isPlain),
  ],
] as const;

export interface ClientConfig {
  readonly isToml: boolean;
  readonly section: readonly string[];
  readonly sources: ReadonlyMap<string, SourceDocument>;
  /** What the client must put in Remit's environment: its own references, and placeholders for secrets. */
  readonly environment: ReadonlyMap<string, string>;
  readonly notes: readonly string[];
}

/** Reads an MCP client's servers as sources. A secret becomes a reference, since a policy is meant to be committed. */
export async function readClientConfig(path: string, policyFolder: string): Promise<ClientConfig> {
  const isToml = extname(path).toLowerCase() === ".toml";
  const document = await parse(path, readTextFile(path, "client configuration"), isToml);
  const section = SECTIONS.find((keys) => Object.keys(memberAt(document, keys) ?? {}).length > 0);
  const servers = section && memberAt(document, section);
  if (!section || !isObject(servers)) {
    throw new UserError(`${path} has no servers under ${SECTIONS.map((keys) => keys.join(".")).join(", ")}.`);
  }
  const folder = dirname(resolve(path));
  const project = /^\.(vscode|cursor|gemini|zed|codex)$/.test(basename(folder)) ? dirname(folder) : folder;
  const sources = new Map<string, SourceDocument>();
  const environment = new Map<string, string>();
  const notes: string[] = [];
  for (const [name, server] of Object.entries(servers)) {
    const obstacle = isObject(server) ? obstacleIn(server) : "it is not an object";
    if (obstacle !== undefined || !isObject(server)) notes.push(`${quote(name)} is left out: ${obstacle}.`);
    else {
      sources.set(name, sourceOf(anchored(server, project, policyFolder), translator(name, project, environment)));
      const unread = ["envFile", "oauth", ...TOOL_FILTERS].filter((key) => server[key] !== undefined);
      if (unread.length > 0) notes.push(`${quote(name)}: ${unread.join(" and ")} did not carry over.`);
    }
  }
  return { isToml, section, sources, environment, notes };
}

async function parse(path: string, text: string, isToml: boolean): Promise<unknown> {
  if (!isToml) {
    const { value, problems } = parseJsonc(text);
    // The excerpt would show the file's secrets.
    const [first] = diagnose(path, text, problems);
    if (first) throw new UserError(`${path}:${first.line}:${first.column}: ${first.message}.`);
    return value;
  }
  try {
    return (await import("smol-toml")).parse(text);
  } catch (error) {
    throw new UserError(`${path}:${(error as { line?: number }).line}: ${messageOf(error).split("\n")[0]}.`);
  }
}

function urlOf(server: JsonObject): Json | undefined {
  return server.httpUrl ?? server.url ?? server.serverUrl;
}

function obstacleIn(server: JsonObject): string | undefined {
  const words = [server.command, server.args].flat().map(asText);
  if (server.disabled === true || server.enabled === false) return "it is disabled";
  if (server.type === "sse" || server.type === "ws") return `Remit does not speak its transport, ${server.type}`;
  if (words.includes("mcp") && words.some((word) => /^remit(-gate|\.cjs|\.exe)?(@|$)/.test(basename(word)))) {
    return "it is Remit itself";
  }
  for (const [keys, form, fits] of FORMS) {
    const key = keys.find((each) => (server[each] ?? undefined) !== undefined && !fits(server[each]));
    if (key !== undefined) return `its "${key}" is not ${form}`;
  }
  const address = server.command ?? urlOf(server);
  return typeof address === "string" && address !== "" ? undefined : "it has no command or url";
}

/** A command starts in the policy's folder, so one that names files of a project elsewhere must say where that is. */
function anchored(server: JsonObject, project: string, policyFolder: string): JsonObject {
  if (project === policyFolder || String(server.cwd).startsWith("${")) return server;
  if (typeof server.cwd === "string") return { ...server, cwd: resolve(project, server.cwd) };
  const words = [server.command, server.args].flat().filter((word) => typeof word === "string");
  const isLocal = (word: string) => word !== "" && !isAbsolute(word) && existsSync(resolve(project, word));
  return words.some(isLocal) ? { ...server, cwd: project } : server;
}

function sourceOf(server: JsonObject, translate: Translate): SourceDocument {
  const translated = (values: Json | undefined, place: string) =>
    Object.entries(isObject(values) ? values : {}).map(([key, value]) => [
      key,
      translate(key, value, `${place}.${key}`),
    ]);
  const orNothing = (entries: string[][]) => (entries.length > 0 ? Object.fromEntries(entries) : undefined);
  if (server.command === undefined) {
    // Codex names the variables that hold a header instead of referring to them.
    const named = Object.entries(server.env_http_headers ?? {}).map(([key, variable]) => [key, `\${${variable}}`]);
    const bearer = server.bearer_token_env_var ? [["Authorization", `Bearer \${${server.bearer_token_env_var}}`]] : [];
    const given = { ...Object(server.headers ?? server.http_headers), ...Object.fromEntries([...named, ...bearer]) };
    return { mcp: { url: translate("url", urlOf(server), "url") }, headers: orNothing(translated(given, "headers")) };
  }
  const args = itemsOf(server.args);
  const passed = itemsOf(server.env_vars).map((name) => [name, `\${${name}}`]);
  const flagBefore = (index: number) => /^--?[\w-]+$/.exec(String(args[index - 1]))?.[0] ?? "arg";
  return {
    mcp: {
      command: translate("command", server.command, "command"),
      args: args.length > 0 ? args.map((arg, index) => translate(flagBefore(index), arg, `args.${index}`)) : undefined,
      env: orNothing(translated({ ...Object.fromEntries(passed), ...Object(server.env) }, "env")),
      cwd: member(server, "cwd") === undefined ? undefined : translate("cwd", server.cwd, "cwd"),
    },
  };
}
