import type { Disk } from "../../disk.ts";
import { once } from "../../once.ts";
import { fullPath, tidy } from "../../scopes/path-text.ts";
import { resolveLinks } from "../../scopes/resolve-links.ts";
import { type Miss, type ScopeContext, withoutOwnFiles } from "../../scopes/scope.ts";
import { codeOf } from "../../text.ts";
import { type Field, hasUnknown, NUMBER } from "../field.ts";
import type { Steps } from "../limits.ts";
import { isPattern, witness } from "../patterns.ts";
import { expandBraces } from "../syntax/braces.ts";
import { imagined, onDisk } from "./globs.ts";
import { NewLinks } from "./new-links.ts";
import type { Place } from "./place.ts";
import { DEVICE, isInlineCode, looksLikePath, possiblePaths, SOCKET } from "./possible-paths.ts";

export type Cwd = string | undefined;

export const NO_FILES: Miss = { why: "names a file, and this scope has no paths" };
export const UNKNOWN_FILE: Miss = { why: "names a file that cannot be known before it runs" };
export const NETWORK: Miss = { why: "opens a network connection" };

/** Judges the files that one line names. */
export class Files {
  /** Set once the line may have changed the disk, which then no longer shows what a later command will meet. */
  changed = false;
  /** Set once the line may have changed what Git or ripgrep ignores. */
  namedIgnoreFile = false;
  madeRepository = false;
  /** Set once Git may have changed tracked files that the line does not name. */
  rewritten = false;
  readonly git = once(() => this.disk?.git?.());
  readonly links = new NewLinks();
  /** Absent if the paths are on another machine. */
  readonly disk: Disk | undefined;

  constructor(
    readonly place: Place | undefined,
    readonly context: ScopeContext,
    readonly steps: Steps,
  ) {
    this.disk = place?.seesDisk ? context.disk : undefined;
  }

  path(path: string, cwd: Cwd, bounds = this.place?.bounds): Miss | undefined {
    if (SOCKET.test(path)) return NETWORK;
    if (!bounds) return NO_FILES;
    this.steps.spend(1 + path.length / 64);
    this.links.notePath(path);
    this.noteIgnoreFile(path);
    return worded("names a file that", bounds.check(path, cwd, this.context));
  }

  /** Counts the ways in which the line may have changed what is ignored. */
  get ruleChanges(): number {
    return Number(this.namedIgnoreFile) + Number(this.rewritten) + Number(this.madeRepository);
  }

  noteIgnoreFile(path: string): void {
    this.namedIgnoreFile ||= /\.(git|rg)?ignore$/i.test(path);
  }

  file(field: Field, cwd: Cwd): Miss | undefined {
    if (DEVICE.test(field.text) || field.text === "") return undefined;
    return this.each(field, cwd, (path) => this.path(path, cwd));
  }

  /** A file whose name is listed. `ls *` shows no more of Remit's own files than `ls` does. */
  listed(field: Field, cwd: Cwd): Miss | undefined {
    if (!/(^|\/)\*[^/]*\/?$/.test(field.glob ?? "")) return this.file(field, cwd);
    this.links.noteGlob();
    return new Files(this.place, withoutOwnFiles(this.context), this.steps).file(field, cwd);
  }

  /** A word that need not be a file. Wildcards and braces that the shell leaves alone may be expanded by the program. */
  maybe(field: Field, cwd: Cwd): Miss | undefined {
    if (field.text === NUMBER) return undefined;
    if (hasUnknown(field.text)) return this.#unknown(field.text);
    if (isInlineCode(field.text)) return UNKNOWN_FILE;
    const anyWordCounts = this.place !== undefined && cwd !== undefined;
    const choices = /^[\w*?./{},=@!-]+$/.test(field.text) ? expandBraces(field.text) : [field.text];
    const paths = choices
      .flatMap(possiblePaths)
      .filter((path) => !DEVICE.test(path) && (anyWordCounts || looksLikePath(path)))
      .flatMap((path) => (isPattern(path) ? this.#aimedAt(path) : path));
    const expanded = field.glob === undefined ? undefined : this.file(field, cwd);
    return expanded ?? strictestOf(paths, (path) => this.path(path, cwd));
  }

  /** A word that matters only if there is such a file. */
  ifThere(path: string, cwd: Cwd): Miss | undefined {
    const miss = this.path(path, cwd);
    return this.#isThere(path, cwd) === false ? undefined : miss;
  }

  /** Whether the disk shows something at a path. */
  has(path: string, cwd: Cwd): boolean {
    return this.#isThere(path, cwd) === true;
  }

  /** Undefined if the disk cannot say. */
  #isThere(path: string, cwd: Cwd): boolean | undefined {
    const { disk } = this;
    const full = fullPath(path, cwd ?? "");
    try {
      return disk && [tidy(full), resolveLinks(disk, full)].some((each) => disk.inspect(each));
    } catch (error) {
      return codeOf(error) === "ENAMETOOLONG" ? false : undefined;
    }
  }

  /** A program that is named by its path. It may be a link to an installed one, as in a Python environment. */
  program(path: string, cwd: Cwd): Miss | undefined {
    return this.path(path.slice(0, path.lastIndexOf("/")), cwd) ?? this.path(path, cwd, this.place?.byName());
  }

  /** The folder that a program works in. */
  here(cwd: Cwd): Miss | undefined {
    return cwd === undefined
      ? undefined
      : worded("runs in a folder that", this.place?.bounds.check(cwd, cwd, this.context));
  }

  /** Tries each path that a field may stand for. */
  each({ text, glob }: Field, cwd: Cwd, test: (path: string) => Miss | undefined): Miss | undefined {
    if (hasUnknown(text)) return this.#unknown(text);
    if (glob === undefined) return test(text);
    this.links.noteGlob();
    // Nothing is listed before the glob is known to start in scope.
    const miss = strictestOf(
      this.#imagined(glob, () => []),
      (path) => this.path(path, cwd),
    );
    if (miss) return miss;
    const found = this.seen(glob, cwd);
    if (found) return strictestOf(found.length > 0 ? found : this.#aimedAt(glob), test);
    const excepted = this.#exceptedNames();
    // No name can be made up for a bracket.
    const unnamed = excepted.filter((name) => name.includes("["));
    if (glob.split("/").some((part) => isPattern(part) && unnamed.some((name) => witness(part, name)))) {
      return UNKNOWN_FILE;
    }
    const wanted = [...excepted, ...this.context.ownFiles.flatMap((file) => file.split("/"))];
    return strictestOf(
      this.#imagined(glob, () => wanted),
      test,
    );
  }

  /** Whether a glob could find a file whose name a program would read as a flag: any on the disk, or one of these. */
  mayBeFlag(glob: string, cwd: Cwd, flags: readonly string[]): boolean {
    if (!/^[*?[]/.test(glob)) return false;
    const found = this.seen(glob, cwd);
    if (found?.some((path) => /^[-+]/.test(path))) return true;
    return (!found || this.changed) && flags.some((flag) => witness(glob, flag) !== undefined);
  }

  /** The values that a word may give to a `for` loop. */
  namesFor(field: Field, cwd: Cwd): Field[] {
    if (field.glob === undefined || this.changed || this.file(field, cwd)) return [field];
    const found = this.seen(field.glob, cwd) ?? [];
    return found.length > 0 ? found.map((text) => ({ text })) : [field];
  }

  /** What a program may get for a word. Bash passes a glob on as it stands if it matches nothing. */
  wordsFor({ text, glob }: Field, cwd: Cwd): string[] {
    const found = glob === undefined ? [] : (this.seen(glob, cwd) ?? []);
    const isExpanded = !this.changed && !text.includes("[") && found.some((path) => this.has(path, cwd));
    return isExpanded ? found : [...found, text];
  }

  /** What a glob matches, if the disk can be seen. */
  seen(glob: string, cwd: Cwd): string[] | undefined {
    return this.disk && cwd !== undefined ? onDisk(glob, cwd, this.disk, this.steps) : undefined;
  }

  /** Whatever `$HOME` is, `$HOME/.remit` is Remit's own. */
  #unknown(text: string): Miss {
    const verdict = this.place?.bounds.ownIfAtHome(text, this.context)?.verdict;
    return verdict ? { why: "names a file that may be one of Remit's own", verdict } : UNKNOWN_FILE;
  }

  #exceptedNames(): string[] {
    return this.place?.excepted().flat() ?? [];
  }

  /** What a glob would find if the excepted names that start as it does were there: `.env` for `.en*`. */
  #aimedAt(glob: string): string[] {
    const plain = this.#exceptedNames().filter((name) => !/^[*?]/.test(name));
    return this.#imagined(glob, (part) => plain.filter((name) => name[0] === part.replace(/^\\/, "")[0]));
  }

  #imagined(glob: string, wanted: (part: string) => readonly string[]): string[] {
    return imagined(glob, wanted, this.steps);
  }
}

export function worded(start: string, miss: Miss | undefined): Miss | undefined {
  return miss && { ...miss, why: `${start} ${miss.why}` };
}

export function strictestOf<Item>(items: readonly Item[], test: (item: Item) => Miss | undefined): Miss | undefined {
  const misses = items.map(test);
  return misses.find((miss) => miss?.verdict === "deny") ?? misses.find((miss) => miss !== undefined);
}
