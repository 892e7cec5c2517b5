import { dirname, resolve } from "node:path";
import { asText } from "../../core/json.ts";
import type { Policy, Scope } from "../../core/policy.ts";
import { allOf } from "../../core/scopes/combine.ts";
import { pathBounds } from "../../core/scopes/path-bounds.ts";
import { fullPath, tidy } from "../../core/scopes/path-text.ts";
import { type Miss, type ScopeCheck, withoutOwnFiles } from "../../core/scopes/scope.ts";
import { strictestOf } from "../../core/shell/files/files.ts";
import { LIMITS } from "../../core/shell/limits.ts";
import { WALK_SECONDS } from "../../gate/walk-limit.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import { pathSpecs } from "../../policy/path-specs.ts";
import type { ScopeKinds } from "../../policy/scope-shape.ts";
import { searchedFolders } from "./common-tools.ts";
import type { Host, Search } from "./host.ts";
import { filesInPatch, patchArguments } from "./patch.ts";
import { pathsReached, patternArguments } from "./patterns.ts";
import type { Route } from "./route.ts";
import { suspectsSearched } from "./search.ts";

const NOT_BASH: ScopeCheck = () => ({ why: "is PowerShell, which a shell scope cannot read" });
const NO_FOLDER: Miss = { why: "is searched from a folder that the host does not tell" };
const TOO_LARGE: Miss = {
  why: `searches a folder that cannot be read, or not within ${LIMITS.entries} entries and ${WALK_SECONDS} seconds`,
  detail: "search a folder inside it",
};
const NARROW = "Narrow the search to a folder or a file pattern that leaves it out";

/** The policy for one call, whose scopes take each argument as the host's tool will take it. */
export function readingAsHost(loaded: LoadedPolicy, host: Host, route: Route): Policy {
  const { policy, document } = loaded;
  const tool = policy.tools.get(route.tool);
  const { kind } = route.use;
  if (tool === undefined || kind === undefined) return policy;
  const search = kind === "search" ? host.search?.(route.use) : undefined;
  const scopes = tool.scopes.flatMap((scope) => {
    const written = document.tools[tool.name]?.scope?.[scope.argument] ?? {};
    if (kind === "powershell" && hasKind(written, "shell")) return { ...scope, check: allOf([scope.check, NOT_BASH]) };
    if (!hasKind(written, "path")) return scope;
    // A pattern can leave the folder that a search is given, so the folder's scope binds it too.
    const patterns = route.isCommon ? [] : patternArguments(route.use).filter((name) => name !== scope.argument);
    const named = [scope, ...patterns.map((argument) => ({ ...scope, argument, path: [argument], optional: true }))];
    const searched = search ? [overSearchedFiles(scope, search, loaded, route)] : [];
    return [...named.map((each) => overEveryFile(each, host, route)), ...searched];
  });
  return { ...policy, tools: new Map(policy.tools).set(tool.name, { ...tool, scopes }) };
}

function hasKind(scope: ScopeKinds, kind: keyof ScopeKinds): boolean {
  return scope[kind] !== undefined || (scope.anyOf ?? []).some((inner) => hasKind(inner, kind));
}

/** Binds the whole call, since a search that names no folder still reads one. */
function overSearchedFiles(scope: Scope, search: Search, { document, file }: LoadedPolicy, route: Route): Scope {
  const project = tidy(fullPath(dirname(resolve(file)), ""));
  const check: ScopeCheck = (_, context, otherwise) => {
    const { disk, cwd } = context;
    if (cwd === undefined) return NO_FOLDER;
    // Remit's own files hold no secrets, so a search may pass over them.
    const passing = withoutOwnFiles(context);
    const judge = (path: string) => scope.check(path, passing, otherwise);
    const outside = strictestOf(search.folders, judge);
    if (outside) return outside;
    const specs = pathSpecs(document).filter(({ tool, spec }) => tool === route.tool && spec.except?.length);
    if (specs.length === 0) return undefined;
    const tests = specs.map(({ spec }) => pathBounds(spec, project).suspectNames(passing));
    const isSuspect = (name: string) => tests.some((test) => test(name));
    const suspects = suspectsSearched(search, { disk, cwd, project, isSuspect });
    for (const path of suspects ?? []) {
      const miss = judge(path);
      if (miss) return { ...miss, why: `searches a file that ${miss.why}`, detail: `${miss.detail}. ${NARROW}` };
    }
    return suspects ? undefined : TOO_LARGE;
  };
  return { ...scope, path: [], check };
}

function overEveryFile(scope: Scope, host: Host, route: Route): Scope {
  const check: ScopeCheck = (value, context, otherwise) => {
    if (typeof value !== "string") return scope.check(value, context, otherwise);
    const named = route.isCommon ? [value] : filesNamed(value, scope.argument, route);
    const files = new Set(named.flatMap((path) => [path, ...(host.otherReadings?.(path, route.use) ?? [])]));
    return allOf([...files].map((file) => () => scope.check(file, context, otherwise)))(value, context, otherwise);
  };
  return { ...scope, check };
}

/** A patch stands for the files in it, and a pattern for those that it reaches. */
function filesNamed(value: string, argument: string, { use }: Route): string[] {
  if (patchArguments(use).includes(argument)) return filesInPatch(value);
  if (!patternArguments(use).includes(argument)) return [value];
  return searchedFolders(use).flatMap((folder) => [asText(folder), ...pathsReached(value, asText(folder))]);
}
