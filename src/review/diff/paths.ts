import { HOST_FOLDER, HOST_SETTINGS } from "../../core/scopes/host-settings.ts";
import { pathBounds } from "../../core/scopes/path-bounds.ts";
import { below, foldName, fullPath, isAbsolute, tidy } from "../../core/scopes/path-text.ts";
import { spellingsOf } from "../../core/scopes/resolve-links.ts";
import { realDisk } from "../../gate/real-disk.ts";
import type { PathSpec } from "../../policy/scope-shape.ts";
import { listed } from "../words.ts";
import { beyond } from "./finding.ts";

/** The folders of the old and the new policy, where relative roots start. */
export type Folders = readonly [before: string, after: string];

const ONE_NAME = /^(?!\.\.?(?:\/|$))[^/]+(?:\/|\/\*\*)?$/;

/** What `after` admits that `before` does not, if anything. */
export function pathGain(before: PathSpec, after: PathSpec, folders: Folders): string | undefined {
  const { under, except = [], spare = [], resolve = true, own, ...rest } = before;
  rest satisfies Record<string, never>;
  if (resolve && after.resolve === false) return "links that lead out of its roots";
  if (own !== undefined && after.own !== own) return "Remit's own files, with approval";
  const spared = beyond(after.spare ?? [], spare);
  if (spared.length > 0 && except.length > 0) return `files named ${listed(spared, "or")}`;
  const oldRoots = under.map((root) => tidy(fullPath(root, folders[0])));
  const roots = after.under.map((root) => tidy(fullPath(root, folders[1])));
  const moved = beyond(roots, oldRoots);
  const outside = moved.filter((root) => !oldRoots.some((old) => liesIn(old, root)));
  if (outside.length > 0) return `paths under ${listed(outside)}`;

  // Under a root that is a link, a file has a second name, which may be the one that keeps it out.
  const gone = beyond(oldRoots, roots);
  const lostName = resolve ? gone.find((old) => keepsOutByName(old, before, roots)) : undefined;
  if (lostName) return `paths that were kept out by their name under ${lostName}`;

  // A relative glob starts at each root and at the policy's folder, so it covers other files when those move.
  const isAnchoredAlike = folders[0] === folders[1] && gone.length === 0;
  const stillHolds = (glob: string) => {
    if (!after.except?.includes(glob)) return false;
    if (isAnchoredAlike || isAbsolute(glob) || glob.startsWith("**/")) return true;
    const bounds = pathBounds({ under: oldRoots, except: [glob], resolve: false }, folders[0]);
    const isExcepted = (root: string) => bounds.check(root, undefined, { disk: realDisk, ownFiles: [] });
    return ONE_NAME.test(glob) && !roots.some(isExcepted);
  };
  const dropped = except.filter((glob) => !stillHolds(glob));
  return dropped.length > 0 ? `paths that match ${listed(dropped, "or")}` : undefined;
}

const real = (path: string) => spellingsOf(realDisk, path).at(-1) ?? path;

/** By name, and on this disk too: a folder below a root may be a link that leads out of it. */
function liesIn(outer: string, root: string): boolean {
  return below(outer, root) !== undefined && below(real(outer), real(root)) !== undefined;
}

function keepsOutByName(root: string, { except = [], own }: PathSpec, kept: readonly string[]): boolean {
  const target = real(root);
  if (target === root) return false;
  if (own !== undefined && (HOST_FOLDER.test(foldName(root)) || HOST_SETTINGS.test(foldName(root)))) return true;
  const overlaps = (other: string) => (below(target, real(other)) ?? below(real(other), target)) !== undefined;
  return except.length > 0 && kept.some((other) => below(root, other) === undefined && overlaps(other));
}
