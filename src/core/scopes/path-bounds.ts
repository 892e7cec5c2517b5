import type { Disk } from "../disk.ts";
import { oncePer } from "../once.ts";
import { quote } from "../text.ts";
import { compileGlob, followSteps, type Glob, lastNameTest, type Reach } from "./glob.ts";
import { HOST_FOLDER, HOST_SETTINGS } from "./host-settings.ts";
import {
  below,
  foldingsOf,
  foldName,
  fullPath,
  hasWindowsAlias,
  isAbsolute,
  isWindowsPath,
  tidy,
} from "./path-text.ts";
import { resolveLinks, spellingsOf } from "./resolve-links.ts";
import type { Miss, ScopeContext } from "./scope.ts";

export interface PathOptions {
  readonly under: readonly string[];
  readonly except?: readonly string[] | undefined;
  readonly spare?: readonly string[] | undefined;
  readonly resolve?: boolean | undefined;
  readonly own?: "deny" | undefined;
}

/**
 * One object serves one decision: roots and own files are looked up on the disk once for each. With no `ownFiles`,
 * the hosts' settings are not held back either.
 */
export type PathContext = Pick<ScopeContext, "disk" | "ownFiles">;

export interface PathBounds {
  /** Why `path` is out of bounds, if it is. A folder passes whatever it holds. */
  check(path: string, cwd: string | undefined, context: PathContext): Miss | undefined;
  /** The miss for a path whose first name, such as `~`, may be a home folder, if it would then be an own file. */
  ownIfAtHome(path: string, context: PathContext): Miss | undefined;
  /** Whether one of Remit's own files is at or under `folder`, existing or not. True if that cannot be known. */
  holdsOwnFile(folder: string, cwd: string | undefined, context: PathContext): boolean;
  /** Whether an `except` glob could match at or under `folder`, by names alone. True if that cannot be known. */
  mayHoldExcepted(folder: string, cwd: string | undefined, context: PathContext): boolean;
  /** Whether it is a folder, and moving it could take an own file away, or an excepted one out of its glob's reach. */
  isUnsafeToMove(path: string, cwd: string | undefined, context: PathContext): boolean;
  /** A quick test. Below a folder that is in bounds, a path can be excepted only if one of its names is suspect. */
  suspectNames(context: PathContext): (name: string) => boolean;
}

const LONGEST_PATH = 4096;
const OWN = "is one of Remit's own files";
const HOME = /^(?:\/root|\/home\/[^/]+|(?:[a-z]:)?\/users\/[^/]+)(?=\/)/;
const OVERLONG_NAME = /(?:^|[\\/])[^\\/]{256}/;
const URL_LIKE = /^(?:file:|[a-z][a-z\d+.-]+:\/\/)/i;

interface Root {
  readonly written: string;
  readonly real: string;
  readonly exists: boolean;
}

/** The bounds as they stand on the disk now. All but the roots is folded. */
interface Survey {
  readonly roots: readonly Root[];
  readonly ownFiles: readonly string[];
  readonly globs: readonly Glob[];
}

export function pathBounds(options: PathOptions, policyFolder: string): PathBounds {
  const resolve = options.resolve !== false;
  const roots = options.under.map((root) => tidy(fullPath(root, policyFolder)));
  const spared = (options.spare ?? []).flatMap(foldingsOf);
  const globs = (options.except ?? []).flatMap((glob) => compileGlob(glob, roots, policyFolder, spared));
  const onWindows = resolve && isWindowsPath(policyFolder);
  const outside = `is outside ${roots.join(", ") || "every root"}`;

  const surveyOf = oncePer(
    ({ disk, ownFiles }: PathContext): Survey => ({
      roots: roots.map((root) => (resolve ? findRoot(disk, root) : { written: root, real: root, exists: true })),
      ownFiles: ownFiles.flatMap((file) => spellingsOf(disk, tidy(fullPath(file, "")))).map(foldName),
      globs: globs.flatMap((glob) => {
        if (glob.base === undefined) return glob;
        const bases = resolve ? spellingsOf(disk, glob.base) : [glob.base];
        return bases.flatMap(foldingsOf).map((base) => ({ ...glob, base }));
      }),
    }),
  );

  /** The kernel follows a link before the `..` after it, and many tools tidy first, so both readings count. */
  function destinationsOf(full: string, disk: Disk): string[] {
    return resolve ? [...new Set([full, tidy(full)])].map((reading) => resolveLinks(disk, reading)) : [];
  }

  function whyNot(path: string, survey: Survey): string | undefined {
    const holding = survey.roots.filter((root) => partBelow(root, path) !== undefined);
    const spellings = foldedSpellings(path, holding);
    if (spellings.some((folded) => isOwn(folded, survey))) return OWN;
    const root = holding.find(({ exists }) => exists);
    if (!root) return holding[0] ? missingRoot(holding[0]) : outside;
    if ((onWindows || isWindowsPath(path)) && hasWindowsAlias(partBelow(root, path) ?? "")) {
      return "has a name that Windows reads as another file or a device";
    }
    for (const folded of spellings) {
      const glob = survey.globs.find((each) => reach(each, folded) === "match");
      if (glob) return `matches the exception ${quote(glob.text)}`;
    }
    return undefined;
  }

  function missFor(path: string, why: string, through = ""): Miss {
    const miss = { why: through + why, detail: quote(path) };
    return why === OWN && options.own ? { ...miss, verdict: options.own } : miss;
  }

  function ownIfAtHome(path: string, context: PathContext): Miss | undefined {
    const survey = surveyOf(context);
    const homes = ["", ...survey.ownFiles.flatMap((file) => HOME.exec(file) ?? [])];
    const rest = path.replace(/^[^/]*/, "");
    return homes.some((home) => isOwn(foldName(tidy(`${home}/${rest}`)), survey)) ? missFor(path, OWN) : undefined;
  }

  function anySpelling(test: (folded: string, survey: Survey) => boolean): PathBounds["holdsOwnFile"] {
    return (folder, cwd, context) => {
      if (textProblem(folder, cwd)) return true;
      const survey = surveyOf(context);
      const full = fullPath(folder, cwd ?? "");
      try {
        return [tidy(full), ...destinationsOf(full, context.disk)]
          .flatMap((path) => foldedSpellings(path, survey.roots))
          .some((folded) => test(folded, survey));
      } catch {
        return true;
      }
    };
  }

  // A root cannot be moved to anywhere in scope, and is what tools take as their working folder.
  const shelters = anySpelling((folded, survey) => !isRoot(folded, survey) && holdsFixedFile(folded, survey));

  return {
    check(path, cwd, context) {
      const problem = textProblem(path, cwd);
      if (problem) return (path.startsWith("~") && ownIfAtHome(path, context)) || { why: problem, detail: quote(path) };
      const survey = surveyOf(context);
      const full = fullPath(path, cwd ?? "");
      const written = tidy(full);
      const why = whyNot(written, survey);
      let miss = why === undefined ? undefined : missFor(path, why);
      if (miss?.verdict) return miss;
      // A path that is already out of scope is followed too, or a narrower scope would ask where a wider one denies.
      let destinations: string[];
      try {
        destinations = destinationsOf(full, context.disk);
      } catch {
        return { why: "has links that loop or cannot be followed", detail: quote(path), verdict: "deny" };
      }
      for (const destination of destinations) {
        const whyThere = destination === written ? undefined : whyNot(destination, survey);
        if (whyThere === undefined) continue;
        const there = missFor(path, whyThere, "leads through a link to a path that ");
        if (there.verdict) return there;
        miss ??= there;
      }
      return miss;
    },
    ownIfAtHome,
    holdsOwnFile: anySpelling(holdsOwn),
    mayHoldExcepted: anySpelling((folded, survey) => survey.globs.some((glob) => reach(glob, folded) !== "no")),
    isUnsafeToMove(path, cwd, context) {
      const destinations = destinationsOf(fullPath(path, cwd ?? ""), context.disk);
      return destinations.some((real) => context.disk.inspect(real)?.kind === "folder") && shelters(path, cwd, context);
    },
    suspectNames(context) {
      const tests = surveyOf(context).globs.map(lastNameTest);
      return (name) => foldingsOf(name).some((folded) => tests.some((test) => test(folded)));
    },
  };
}

function isOwn(folded: string, { ownFiles }: Survey): boolean {
  return (
    ownFiles.some((file) => below(file, folded) !== undefined) || (ownFiles.length > 0 && HOST_SETTINGS.test(folded))
  );
}

function holdsOwn(folded: string, { ownFiles }: Survey): boolean {
  return (
    ownFiles.some((file) => below(folded, file) !== undefined) || (ownFiles.length > 0 && HOST_FOLDER.test(folded))
  );
}

function isRoot(folded: string, { roots }: Survey): boolean {
  return roots.some(({ written, real }) => [written, real].flatMap(foldingsOf).includes(folded));
}

function holdsFixedFile(folded: string, survey: Survey): boolean {
  const isFixed = (glob: Glob) => {
    const reached = reach(glob, folded);
    return reached === "deeper" ? !glob.floats : reached !== "no";
  };
  return holdsOwn(folded, survey) || survey.globs.some(isFixed);
}

function textProblem(path: string, cwd: string | undefined): string | undefined {
  if (path === "") return "is empty";
  const start = isAbsolute(path) ? "" : (cwd ?? "");
  if (start.length + path.length > LONGEST_PATH) return `is longer than ${LONGEST_PATH} characters`;
  const text = `${start}/${path}`;
  if (OVERLONG_NAME.test(text)) return "has a name longer than 255 characters";
  if (/[\0\uD800-\uDFFF]/u.test(text)) return "has a NUL or a broken character";
  if (path.startsWith("~")) return 'starts with "~", which only some tools expand; give the full path';
  if (path.includes(":") && URL_LIKE.test(path)) return "is a URL; give a plain path";
  if (isAbsolute(path)) return undefined;
  if (!isAbsolute(start)) return "is relative, and the request has no absolute cwd; give the full path";
  if (isWindowsPath(start) && /^\\|:/.test(path)) return "is a share, a device, a stream or relative to a drive";
  return undefined;
}

function findRoot(disk: Disk, written: string): Root {
  try {
    const real = resolveLinks(disk, written);
    return { written, real, exists: real.endsWith("/") || disk.inspect(real) !== undefined };
  } catch {
    return { written, real: written, exists: false };
  }
}

function missingRoot({ written }: Root): string {
  return (
    `is under ${written}, which does not exist where Remit runs, so its links cannot be seen; ` +
    'mount it, or set "resolve": false for paths on another machine'
  );
}

function partBelow(root: Root, path: string): string | undefined {
  return below(root.written, path) ?? below(root.real, path);
}

/** Under a root that is a link, a path also goes by the name that the policy's author knows. */
function foldedSpellings(path: string, roots: readonly Root[]): string[] {
  const spellings = [path];
  for (const { written, real } of roots) {
    const rest = written === real ? undefined : below(real, path);
    if (rest !== undefined) spellings.push(tidy(`${written}/${rest}`));
  }
  return spellings.flatMap(foldingsOf);
}

function reach({ base, steps }: Glob, folded: string): Reach {
  const rest = base === undefined ? folded : below(base, folded);
  if (rest !== undefined) return followSteps(steps, rest.split("/").filter(Boolean));
  return base !== undefined && below(folded, base) !== undefined ? "begun" : "no";
}
