import { dirname, resolve } from "node:path";
import { once } from "../../core/once.ts";
import type { Policy, Scope } from "../../core/policy.ts";
import { allOf } from "../../core/scopes/combine.ts";
import { pathBounds } from "../../core/scopes/path-bounds.ts";
import { fullPath } from "../../core/scopes/path-text.ts";
import type { ScopeCheck } from "../../core/scopes/scope.ts";
import { realDisk } from "../../gate/real-disk.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import { pathSpecs } from "../../policy/path-specs.ts";
import type { ScopeKinds } from "../../policy/scope-shape.ts";
import { searchedFolders, valuesOf } from "./common-tools.ts";
import type { Host } from "./host.ts";
import { filesInPatch, patchArguments } from "./patch.ts";
import { pathsReached, patternArguments, suspectsMatched } from "./patterns.ts";
import type { Route } from "./route.ts";

const NOT_BASH: ScopeCheck = () => ({ why: "is PowerShell, which a shell scope cannot read" });

/** The policy for one call, whose scopes take each argument as the host's tool will take it. */
export function readingAsHost(loaded: LoadedPolicy, host: Host, route: Route): Policy {
  const { policy, document } = loaded;
  const tool = policy.tools.get(route.tool);
  const { kind } = route.use;
  if (tool === undefined || kind === undefined) return policy;
  const scopes = tool.scopes.flatMap((scope) => {
    const written = document.tools[tool.name]?.scope?.[scope.argument] ?? {};
    if (kind === "powershell" && hasKind(written, "shell")) return { ...scope, check: allOf([scope.check, NOT_BASH]) };
    if (!hasKind(written, "path")) return scope;
    const bound = kind === "search" ? withMatchedFiles(scope, loaded, route) : scope;
    // A pattern can leave the folder that a search is given, so the folder's scope binds it too.
    const patterns = route.isCommon ? [] : patternArguments(route.use).filter((name) => name !== scope.argument);
    return [bound, ...patterns.map((argument) => ({ ...bound, argument, path: [argument], optional: true }))].map(
      (each) => overEveryFile(each, host, route),
    );
  });
  return { ...policy, tools: new Map(policy.tools).set(tool.name, { ...tool, scopes }) };
}

function hasKind(scope: ScopeKinds, kind: keyof ScopeKinds): boolean {
  return scope[kind] !== undefined || (scope.anyOf ?? []).some((inner) => hasKind(inner, kind));
}

/** Also judges what a search's filters find on the disk. That may be very many files, so names clear most of them. */
function withMatchedFiles(scope: Scope, { document, file }: LoadedPolicy, { use, tool }: Route): Scope {
  const suspects = once(() => {
    const tests = pathSpecs(document)
      .filter((each) => each.tool === tool)
      .map(({ spec }) => pathBounds(spec, dirname(resolve(file))).suspectNames({ disk: realDisk, ownFiles: [] }));
    const isSuspect = (name: string) => tests.some((test) => test(name));
    return valuesOf(use.input, patternArguments(use)).flatMap((pattern) =>
      searchedFolders(use).flatMap((folder) =>
        suspectsMatched(String(pattern), fullPath(String(folder), use.cwd ?? ""), isSuspect),
      ),
    );
  });
  const check: ScopeCheck = (value, context, otherwise) => {
    let miss = scope.check(value, context, otherwise);
    for (const path of miss ? [] : suspects()) miss ??= scope.check(path, context, otherwise);
    return miss;
  };
  return { ...scope, check };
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
  return searchedFolders(use).flatMap((folder) => [String(folder), ...pathsReached(value, String(folder))]);
}
