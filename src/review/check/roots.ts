import { pathBounds } from "../../core/scopes/path-bounds.ts";
import { fullPath, tidy } from "../../core/scopes/path-text.ts";
import { realDisk } from "../../gate/real-disk.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import type { Place } from "../../policy/problem.ts";
import type { PathSpec, ScopeKinds } from "../../policy/scope-shape.ts";
import type { Warning } from "./warning.ts";

type PlacedRoot = [root: string, place: Place];

export function rootWarnings(loaded: LoadedPolicy): Warning[] {
  return [...rootsOnDisk(loaded)].flatMap(([root, place]): Warning[] => {
    const full = tidy(fullPath(root, loaded.folder));
    // The gate's own bounds are asked, so that both take links and unreadable folders alike.
    const miss = pathBounds({ under: [root] }, loaded.folder).check(full, undefined, { disk: realDisk, ownFiles: [] });
    if (miss === undefined) return [];
    const message = `the root ${full} does not exist here or cannot be reached, so no path under it is in scope`;
    const help = 'Create or mount it where Remit runs, or set "resolve": false for paths on another machine.';
    return [{ warning: "missing-root", at: root, place, message, help }];
  });
}

/** Each root that the gate looks up, as written, with the first place that names it. */
export function rootsOnDisk({ document }: LoadedPolicy): Map<string, Place> {
  const all = Object.entries(document.tools).flatMap(([tool, { scope = {} }]) =>
    Object.entries(scope).flatMap(([argument, kinds]) => rootsIn(kinds, ["tools", tool, "scope", argument])),
  );
  return new Map(all.reverse());
}

function rootsIn({ path, shell, anyOf = [] }: ScopeKinds, place: Place): PlacedRoot[] {
  return [
    ...rootsOf(path, [...place, "path"]),
    ...rootsOf(shell?.paths, [...place, "shell", "paths"]),
    ...anyOf.flatMap((inner, index) => rootsIn(inner, [...place, "anyOf", index])),
  ];
}

function rootsOf(spec: PathSpec | undefined, place: Place): PlacedRoot[] {
  if (spec === undefined || spec.resolve === false) return [];
  return spec.under.map((root, index) => [root, [...place, "under", index]]);
}
