import { existsSync } from "node:fs";
import { basename } from "node:path";
import { deepFreeze, isObject, type Json, type JsonObject, member, memberAt, sameJson } from "../core/json.ts";
import { addTo } from "../core/lists.ts";
import { suggest } from "../core/suggest.ts";
import { messageOf, quote } from "../core/text.ts";
import { withoutFencedColumns } from "./fenced-columns.ts";
import { type Definition, type Lock, lockPathOf, readLock, sharedLockPathOf } from "./lock.ts";
import type { Problem } from "./problem.ts";
import { schemaProblems } from "./schema/check.ts";
import { compileSource, type Source, shapingSettings } from "./source.ts";
import { isSourceDocument } from "./well-shaped.ts";

const RUN_SYNC = "Run `remit sync`.";

/** Where a tool of the policy runs. */
export interface Route {
  readonly source: Source;
  /** Its name at the source. */
  readonly name: string;
  readonly definition: Definition;
  /** The definition's schema, as far as this tool may use it. */
  readonly schema: JsonObject;
}

/** A policy's sources, joined with its lock. */
export interface Links {
  readonly sources: ReadonlyMap<string, Source>;
  /** By the tool's name in the policy. */
  readonly routes: ReadonlyMap<string, Route>;
  readonly files: readonly string[];
  readonly problems: readonly Problem[];
}

/** A tool that names a source. */
interface Use {
  readonly tool: string;
  readonly source: string;
  readonly name: string;
}

/** These take a policy that may be misshapen, and skip the parts that are. Its shape is reported elsewhere. */
export function sourcesOf(policy: Json | undefined, problems: Problem[]): Map<string, Source> {
  const sources = new Map<string, Source>();
  for (const [name, given] of entriesOf(policy, "sources")) {
    const source = isSourceDocument(given) && compileSource(name, given, problems);
    if (source) sources.set(name, source);
  }
  return sources;
}

export function usesOf(policy: Json | undefined): Use[] {
  return entriesOf(policy, "tools").flatMap(([tool, entry]) => {
    const [source, name] = [member(entry, "source"), member(entry, "as") ?? tool];
    return typeof source === "string" && typeof name === "string" ? [{ tool, source, name }] : [];
  });
}

function entriesOf(policy: Json | undefined, section: string) {
  const entries = member(policy, section);
  return isObject(entries) ? Object.entries(entries) : [];
}

export function linkSources(policy: Json | undefined, policyPath: string): Links {
  const problems: Problem[] = [];
  const routes = new Map<string, Route>();
  const sources = sourcesOf(policy, problems);
  const own = lockPathOf(policyPath);
  // No scope may reach the lock even before there is one, or an agent could write it ready for the first source.
  if (sources.size === 0) return { sources, routes, files: [own], problems };

  const shared = sharedLockPathOf(policyPath);
  const path = existsSync(own) || !existsSync(shared) ? own : shared;
  const uses = usesOf(policy).filter((use) => sources.has(use.source));
  const lock = uses.length > 0 ? lockFor(path, uses, problems) : undefined;
  for (const source of lock ? sources.values() : []) {
    const locked = lock?.get(source.name);
    const used = uses.filter((use) => use.source === source.name);
    if (locked && sameJson(locked.settings, shapingSettings(source))) {
      for (const use of used) {
        const definition = definitionFor(use, locked.tools, member(policy, "tools"), problems);
        if (!definition) continue;
        const entry = memberAt(policy, ["tools", use.tool]);
        const schema = source.kind === "sql" ? withoutFencedColumns(definition, entry) : definition.schema;
        routes.set(use.tool, { source, name: use.name, ...deepFreeze({ definition, schema }) });
      }
    } else if (used.length > 0) {
      const message = `${basename(path)} ${locked ? "was written for other settings of" : "lacks"} this source`;
      problems.push({ place: ["sources", source.name], atKey: true, message, help: RUN_SYNC });
    }
  }
  return { sources, routes, files: [...new Set([own, path])], problems };
}

function lockFor(path: string, uses: readonly Use[], problems: Problem[]): Lock | undefined {
  const wanted = new Map<string, string[]>();
  for (const { source, name } of uses) addTo(wanted, source, name);
  let message = `the tools of these sources get their schemas from ${basename(path)}, which is missing`;
  try {
    const lock = readLock(path, wanted);
    if (lock) return lock;
  } catch (error) {
    message = messageOf(error);
  }
  problems.push({ place: ["sources"], atKey: true, message, help: RUN_SYNC });
  return undefined;
}

function definitionFor(use: Use, locked: JsonObject, tools: Json | undefined, problems: Problem[]) {
  const place = ["tools", use.tool];
  const definition = member(locked, use.name) as Definition | undefined;
  if (!definition) {
    const message = `source ${quote(use.source)} has no tool ${quote(use.name)} in the lock`;
    const help = [suggest(use.name, Object.keys(locked)), 'Name it with "as", or run `remit sync` if it is new.'];
    problems.push({ place, atKey: true, message, help: help.filter(Boolean).join(" ") });
    return undefined;
  }
  const [flaw] = member(member(tools, use.tool), "schema") === undefined ? schemaProblems(definition.schema) : [];
  if (flaw) {
    const message = `its source's schema is broken at ${quote(flaw.place.join("."))}: ${flaw.message}`;
    problems.push({ place, atKey: true, message, help: 'Give the tool a "schema" of its own, which replaces it.' });
  }
  return flaw ? undefined : definition;
}
