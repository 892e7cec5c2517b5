import { once } from "../once.ts";
import { type PathBounds, type PathOptions, pathBounds } from "../scopes/path-bounds.ts";
import { below, fullPath, isAbsolute, tidy } from "../scopes/path-text.ts";
import { resolveLinks } from "../scopes/resolve-links.ts";
import type { Miss, ScopeContext } from "../scopes/scope.ts";
import { expandBraces } from "./braces.ts";
import { type Field, hasUnknown, protect } from "./field.ts";
import { imagined, onDisk } from "./globs.ts";
import { limit } from "./limits.ts";
import { isPattern, witness } from "./patterns.ts";
import { DEVICE, lastName, looksLikePath, possiblePaths, SOCKET } from "./possible-paths.ts";
import { contentsOf, type Sweep } from "./trees.ts";

type Cwd = string | undefined;

const NO_FILES: Miss = { why: "names a file, and this scope has no paths" };
const UNKNOWN_FILE: Miss = { why: "names a file that cannot be known before it runs" };
const NETWORK: Miss = { why: "opens a network connection" };
const HOLDS_OWN: Miss = { why: "removes or replaces a folder that holds Remit's own files" };
const THROUGH_NEW_LINK: Miss = { why: "makes a link and uses it, so its files cannot be known before it runs" };

/** A shell scope's `paths`, compiled. */
export interface Place {
  readonly bounds: PathBounds;
  /** The same, by names alone. */
  readonly byName: () => PathBounds;
  readonly seesDisk: boolean;
  /** The segments of each `except` glob. */
  readonly excepted: () => readonly (readonly string[])[];
}

export function placeOf(options: PathOptions, policyFolder: string): Place {
  return {
    bounds: pathBounds(options, policyFolder),
    byName: once(() => pathBounds({ ...options, resolve: false }, policyFolder)),
    seesDisk: options.resolve !== false,
    excepted: once(() =>
      (options.except ?? []).flatMap(expandBraces).map((glob) => glob.replace(/^\*\*\//, "").split("/")),
    ),
  };
}

/** Judges the files of one line. */
export class Files {
  /** Set once the line may have changed the disk, which then no longer shows what a later command will meet. */
  changed = false;
  /** Counts commands, to tell the one that makes a link from those that use it. */
  command = 0;
  readonly #named: { readonly path: string; readonly command: number }[] = [];
  readonly #links = new Map<string, number>();
  #hasGlob = false;
  #steps = 0;

  constructor(
    private readonly place: Place | undefined,
    private readonly context: ScopeContext,
  ) {}

  file(field: Field, cwd: Cwd): Miss | undefined {
    if (DEVICE.test(field.text) || field.text === "") return undefined;
    return this.#each(field, cwd, (path) => this.#check(path, cwd));
  }

  /** A word that need not be a file. Wildcards that the shell leaves alone may be expanded by the program. */
  maybe(field: Field, cwd: Cwd): Miss | undefined {
    if (hasUnknown(field.text)) return UNKNOWN_FILE;
    const anyWordCounts = this.place !== undefined && cwd !== undefined;
    const paths = possiblePaths(field.text).filter(
      (path) => !DEVICE.test(path) && (anyWordCounts || looksLikePath(path)),
    );
    return (
      (field.glob === undefined ? undefined : this.file(field, cwd)) ??
      firstOf(
        paths.flatMap((path) => (isPattern(path) ? this.#aimedAt(path) : path)),
        (path) => this.#check(path, cwd),
      )
    );
  }

  /** The folder that a program works in when it names none. */
  here(cwd: Cwd, sweep?: Sweep): Miss | undefined {
    if (!this.place || cwd === undefined) return undefined;
    const miss = this.place.bounds.check(cwd, cwd, this.context);
    return miss ? { ...miss, why: `runs in a folder that ${miss.why}` } : sweep && this.#sweep(cwd, cwd, sweep);
  }

  /** A file, or a folder with all that it holds. */
  tree(field: Field, cwd: Cwd, sweep: Sweep): Miss | undefined {
    if (DEVICE.test(field.text) && !sweep.destroys) return undefined;
    return this.#each(field, cwd, (path) => this.#check(path, cwd) ?? this.#sweep(path, cwd, sweep));
  }

  /** Where `sources` are copied, moved or linked to. It is replaced, unless it is a folder, which gets them. */
  destination(
    field: Field,
    sources: readonly Field[],
    cwd: Cwd,
    how: { links: boolean; replaces: boolean },
  ): Miss | undefined {
    if (DEVICE.test(field.text)) return undefined;
    return this.#each(field, cwd, (path) => {
      const miss = this.#check(path, cwd);
      if (miss) return miss;
      const isFolder = !how.replaces && this.#isFolder(path, cwd);
      return firstOf(sources, (source) =>
        this.#each(source, cwd, (from) => {
          if (how.links || this.#holdsLink(from, cwd))
            this.#links.set(lastName(isFolder ? from : path).toLowerCase(), this.command);
          const copy = `${path}/${lastName(from)}`;
          // A link's target starts at the link's folder.
          const targets =
            how.links && !isAbsolute(from) ? [`${path}/${from}`, ...(isFolder ? [] : [`${path}/../${from}`])] : [];
          return (
            firstOf([copy, ...targets], (each) => this.#check(each, cwd)) ??
            // On BSD, `cp -R from/ to` copies what `from` holds.
            this.#holdsOwn(isFolder && !from.endsWith("/") ? copy : path, cwd)
          );
        }),
      );
    });
  }

  /** Whether a glob could find a file whose name a program would read as one of these flags. */
  mayBeFlag(glob: string, cwd: Cwd, flags: readonly string[]): boolean {
    if (!/^(-|[*?[])/.test(glob)) return false;
    const found = this.#seen(glob, cwd);
    if (found?.some((path) => /^[-+]/.test(path))) return true;
    return (!found || this.changed) && flags.some((flag) => witness(glob, flag) !== undefined);
  }

  /** The values that a word gives to a `for` loop. */
  namesFor(field: Field, cwd: Cwd): Field[] {
    const found = field.glob === undefined || this.changed ? undefined : this.#seen(field.glob, cwd);
    return found?.length
      ? [...found, ...(field.glob?.includes("[") ? [field.text] : [])].map((text) => ({ text }))
      : [field];
  }

  /** Where `cd` may lead: it drops `..` by name, but follows links first under `-P` or if that fails. */
  foldersAt(path: string, cwd: Cwd): string[] {
    const full = fullPath(path, cwd ?? "");
    if (!this.place?.seesDisk) return [tidy(full)];
    return [...new Set([tidy(full), resolveLinks(this.context.disk, full)])];
  }

  /** Whether `cd` is sure to succeed. */
  canEnter(path: string, cwd: Cwd): boolean {
    if (this.changed || !this.place?.seesDisk || path.includes("..")) return false;
    const { disk } = this.context;
    try {
      const folder = resolveLinks(disk, fullPath(path, cwd ?? ""));
      // This throws if the folder may not be entered.
      disk.inspect(`${folder}/x`);
      return disk.inspect(folder)?.kind === "folder";
    } catch {
      return false;
    }
  }

  /** Judged last, since parts of a line can run side by side. */
  usesNewLink(): Miss | undefined {
    if (this.#links.size === 0) return undefined;
    const passesLink = this.#named.some(({ path, command }) =>
      path
        .toLowerCase()
        .split("/")
        .some((name) => (this.#links.get(name) ?? command) !== command),
    );
    return passesLink || this.#hasGlob || this.#links.has(".") ? THROUGH_NEW_LINK : undefined;
  }

  #spend(steps: number): void {
    this.#steps += steps;
    limit(this.#steps, "steps");
  }

  #check(path: string, cwd: Cwd): Miss | undefined {
    if (SOCKET.test(path)) return NETWORK;
    if (!this.place) return NO_FILES;
    this.#spend(1 + path.length / 64);
    this.#named.push({ path, command: this.command });
    const miss = this.place.bounds.check(path, cwd, this.context);
    return miss && { ...miss, why: `names a file that ${miss.why}` };
  }

  /** Tries each path that a field may stand for. */
  #each({ text, glob }: Field, cwd: Cwd, test: (path: string) => Miss | undefined): Miss | undefined {
    if (hasUnknown(text)) return UNKNOWN_FILE;
    if (glob === undefined) return test(text);
    this.#hasGlob = true;
    // Nothing is listed before the glob is known to start in scope.
    const miss = firstOf(
      imagined(glob, () => []),
      (path) => this.#check(path, cwd),
    );
    if (miss || !this.place) return miss;
    const found = this.#seen(glob, cwd);
    if (found) return firstOf(found.length > 0 ? found : this.#aimedAt(glob), test);
    const excepted = this.place.excepted().flat();
    // No name is made up for a bracket, so it might be anywhere.
    if (excepted.some((name) => name.includes("[") && witness(lastName(glob), name) !== undefined)) return UNKNOWN_FILE;
    const wanted = [
      ...excepted,
      ...this.context.ownFiles.flatMap((file) => protect(file).replaceAll("\\.", ".").split("/")),
    ];
    this.#spend((glob.length * wanted.length) / 50);
    return firstOf(
      imagined(glob, () => wanted),
      test,
    );
  }

  #seen(glob: string, cwd: Cwd): string[] | undefined {
    if (!this.place?.seesDisk || cwd === undefined || glob.startsWith("~")) return undefined;
    return onDisk(glob, cwd, this.context.disk, (steps) => this.#spend(steps));
  }

  /** What a glob would find if the excepted names that it starts like were there: `.env` for `.en*`. */
  #aimedAt(glob: string): string[] {
    const excepted = this.place?.excepted().flat() ?? [];
    this.#spend(glob.length / 4);
    return imagined(glob, (segment) =>
      excepted.filter((name) => /^[^*?]/.test(name) && name[0] === segment.replace(/^\\/, "")[0]),
    );
  }

  #sweep(path: string, cwd: Cwd, sweep: Sweep): Miss | undefined {
    if (!this.place) return NO_FILES;
    const own = sweep.destroys ? this.#holdsOwn(path, cwd) : undefined;
    if (own) return own;
    const { bounds, byName, seesDisk, excepted } = this.place;
    const folder = fullPath(path, cwd ?? "");
    const context = { disk: this.context.disk, ownFiles: [] };
    const contents = seesDisk
      ? contentsOf(resolveLinks(context.disk, folder), sweep, context.disk)
      : excepted().flatMap((names) =>
          names.slice(1).map((_, at) => ({ path: [folder, ...names.slice(at + 1)].join("/"), isLink: false })),
        );
    for (const { path: inner, isLink } of contents) {
      this.#spend(1);
      // The quick test is by name. Under a root that is a link, only the full one is right.
      const miss =
        ((isLink && sweep.follows) || byName().check(inner, cwd, context)) &&
        (isLink && !sweep.follows ? undefined : bounds.check(inner, cwd, context));
      if (miss) return { ...miss, why: `goes through a folder that holds a file that ${miss.why}` };
    }
    return undefined;
  }

  #holdsOwn(path: string, cwd: Cwd): Miss | undefined {
    return this.place?.bounds.holdsOwnFile(path, cwd, this.context) === false ? undefined : HOLDS_OWN;
  }

  #isFolder(path: string, cwd: Cwd): boolean {
    const full = fullPath(path, cwd ?? "");
    if (cwd !== undefined && below(tidy(full), tidy(cwd)) !== undefined) return true;
    const { disk } = this.context;
    return !this.changed && this.place?.seesDisk === true && disk.inspect(resolveLinks(disk, full))?.kind === "folder";
  }

  /** A link that is moved or copied leads somewhere else. */
  #holdsLink(path: string, cwd: Cwd): boolean {
    if (!this.place?.seesDisk) return false;
    const { disk } = this.context;
    const full = tidy(fullPath(path, cwd ?? ""));
    const contents = [...contentsOf(full, {}, disk)];
    this.#spend(contents.length);
    return disk.inspect(full)?.kind === "link" || contents.some(({ isLink }) => isLink);
  }
}

function firstOf<Item>(items: readonly Item[], test: (item: Item) => Miss | undefined): Miss | undefined {
  for (const item of items) {
    const miss = test(item);
    if (miss) return miss;
  }
  return undefined;
}
