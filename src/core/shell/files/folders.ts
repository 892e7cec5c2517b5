import { below, fullPath, isAbsolute, tidy } from "../../scopes/path-text.ts";
import { resolveLinks } from "../../scopes/resolve-links.ts";
import type { Miss } from "../../scopes/scope.ts";
import type { Field } from "../field.ts";
import { LIMITS } from "../limits.ts";
import { type Cwd, type Files, NO_FILES, strictestOf, UNKNOWN_FILE, worded } from "./files.ts";
import { withoutSkipped } from "./skipped.ts";
import { contentsOf, type Found, filterOf, type Sweep, suspectsAmong } from "./sweep.ts";

const SWEEPS = "goes through a folder that holds a file that";

/** How a program puts its operands in their new place. */
interface Placing {
  readonly links: boolean;
  /** The destination is replaced even if it is a folder. */
  readonly replaces: boolean;
}

/** Judges a file, or a folder with all that it holds. */
export function judgeTree(field: Field, cwd: Cwd, sweep: Sweep, files: Files): Miss | undefined {
  if (!sweep.destroys && /^(-|\/dev\/(null|fd\/63))$/.test(field.text)) return undefined;
  return files.each(field, cwd, (path) => files.path(path, cwd) ?? judgeContents(path, cwd, sweep, files));
}

export function judgeContents(path: string, cwd: Cwd, given: Sweep, files: Files, does = SWEEPS): Miss | undefined {
  const { place, disk, steps } = files;
  if (!place) return NO_FILES;
  const own = given.destroys ? judgeOwnFiles(path, cwd, files) : undefined;
  if (own) return own;
  const folder = fullPath(path, cwd ?? "");
  // Remit's own files hold no secrets, so a search may pass over them.
  const context = { disk: files.context.disk, ownFiles: [] };
  const top = disk ? resolveLinks(disk, folder) : folder;
  const sweep = disk ? withoutSkipped(given, top, files) : given;
  const contents = disk ? contentsOf(top, sweep, disk, steps) : namedUnder(top, place.excepted());
  if (!contents) return { why: `goes through a folder that cannot be read, or more than ${LIMITS.entries} entries` };
  const suspects = suspectsAmong(contents, top, sweep, place.bounds.suspectNames(context));
  const keeps = filterOf(disk ? sweep : {});
  const miss = strictestOf(suspects, (inner) => {
    steps.spend(1);
    const isTaken = keeps(lastName(inner)) && sweep.keeps?.(inner) !== false;
    return isTaken ? place.bounds.check(inner, cwd, context) : undefined;
  });
  return worded(does, miss) ?? (disk && sweep.follows ? judgeLinked(contents, top, cwd, given, files) : undefined);
}

/** Judges the folders that a sweep enters through links, each once. */
function judgeLinked(contents: readonly Found[], top: string, cwd: Cwd, sweep: Sweep, files: Files): Miss | undefined {
  const entered = (sweep.entered ?? new Set<string>()).add(top);
  return strictestOf(contents, ({ path, isLink }) => {
    const folder = isLink && files.disk ? resolveLinks(files.disk, path) : undefined;
    if (folder === undefined || entered.has(folder) || files.disk?.inspect(folder)?.kind !== "folder") return undefined;
    // Ignore rules are matched against the path through the link.
    const through = { ...sweep, entered, skipsHidden: false, skipsIgnored: false };
    return files.path(path, cwd) ?? judgeContents(folder, cwd, through, files);
  });
}

/** What a folder that cannot be seen would hold, if it is one that an `except` glob starts with. */
function namedUnder(folder: string, globs: readonly (readonly string[])[]): Found[] {
  const endings = globs.flatMap((names) => names.slice(1).map((_, at) => names.slice(at + 1).join("/")));
  return endings.map((ending) => ({ path: `${folder}/${ending}`, isLink: false }));
}

/** Judges where `sources` are copied, moved or linked to. It is replaced, unless it is a folder, which gets them. */
export function judgeDestination(
  destination: Field | undefined,
  sources: readonly Field[],
  cwd: Cwd,
  placing: Placing,
  files: Files,
): Miss | undefined {
  // Which match of a glob comes last is not known.
  if ((destination ?? sources.at(-1))?.glob !== undefined) return UNKNOWN_FILE;
  const path = destination?.text ?? ".";
  if (path === "/dev/null") return undefined;
  const judgeSource = (source: string) => {
    const intoFolder = !placing.replaces && (holdsCwd(path, cwd) || isSeenFolder(path, cwd, files));
    const copy = `${path}/${lastName(source)}`;
    const moved = movedWith(source, cwd, files);
    for (const { path: each } of moved ?? []) files.noteIgnoreFile(each);
    // A link that is moved or copied leads somewhere else.
    if (placing.links || !moved || moved.some(({ isLink }) => isLink))
      files.links.noteLink(lastName(intoFolder ? source : path));
    // A link's target starts at the link's own folder.
    const starts = placing.links && !isAbsolute(source) ? [path, ...(intoFolder ? [] : [`${path}/..`])] : [];
    const miss = strictestOf([copy, ...starts.map((start) => `${start}/${source}`)], (each) => files.path(each, cwd));
    // On BSD, `cp -R from/ to` copies what `from` holds.
    const replaced = intoFolder && !source.endsWith("/") ? copy : path;
    return miss ?? judgeOwnFiles(replaced, cwd, files);
  };
  return files.file({ text: path }, cwd) ?? strictestOf(sources, (source) => files.each(source, cwd, judgeSource));
}

/** Where `cd` may lead: it drops `..` by name, but follows links first under `-P` or if that fails. */
export function foldersAt(path: string, cwd: Cwd, { disk }: Files): string[] {
  const full = fullPath(path, cwd ?? "");
  return [...new Set([tidy(full), disk ? resolveLinks(disk, full) : tidy(full)])];
}

/** Whether `cd` is sure to succeed. */
export function canEnter(path: string, cwd: Cwd, files: Files): boolean {
  try {
    // This throws if the folder may not be entered.
    files.disk?.inspect(`${tidy(fullPath(path, cwd ?? ""))}/x`);
    return !path.includes("..") && isSeenFolder(path, cwd, files);
  } catch {
    return false;
  }
}

function isSeenFolder(path: string, cwd: Cwd, { disk, changed }: Files): boolean {
  return !changed && disk?.inspect(resolveLinks(disk, fullPath(path, cwd ?? "")))?.kind === "folder";
}

export function holdsCwd(path: string, cwd: Cwd): boolean {
  return cwd !== undefined && below(tidy(fullPath(path, cwd)), tidy(cwd)) !== undefined;
}

export function judgeOwnFiles(path: string, cwd: Cwd, { place, context }: Files): Miss | undefined {
  if (place?.bounds.holdsOwnFile(path, cwd, context) === false) return undefined;
  // `git restore .` is not aimed at them, so it keeps the scope's `else`.
  const verdict = holdsCwd(path, cwd) ? undefined : place?.own;
  return { why: "removes or replaces a folder that holds Remit's own files", ...(verdict && { verdict }) };
}

/** What goes along with a source, if that can be seen. */
function movedWith(path: string, cwd: Cwd, { disk, steps }: Files): Found[] | undefined {
  if (!disk) return [];
  const full = tidy(fullPath(path, cwd ?? ""));
  const contents = contentsOf(full, {}, disk, steps);
  return contents && [{ path: full, isLink: disk.inspect(full)?.kind === "link" }, ...contents];
}

function lastName(path: string): string {
  return path.split("/").findLast((name) => name !== "") ?? "";
}
