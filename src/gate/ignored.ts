// What Git and the hosts' searches pass over. Wherever Git and ripgrep could disagree, a file is not ignored.
import { lstatSync, readFileSync } from "node:fs";
import type { Ignore } from "ignore";
import type { Disk, Ruling } from "../core/disk.ts";
import { once } from "../core/once.ts";

const ignore = once(() => require("ignore") as typeof import("ignore"));

export const RIPGREP_IGNORE_FILES = [".rgignore", ".ignore"];

const LARGEST_FILE = 2 ** 20;
/** Every reader takes such a line alike. */
const PLAIN = /^[\w .,*?/@~+$=()[\]-]+$/;
/** Each further one multiplies the time that a match can take. */
const MOST_STARS = 4;

interface Rules {
  readonly folder: string;
  readonly lines: Ignore;
}

/** The rules over a folder's entries, the strongest first. `git` is undefined outside a repository. */
interface InForce {
  readonly hosts: readonly Rules[];
  readonly git: readonly Rules[] | undefined;
}

interface Reader {
  /** Ignore files that only some hosts read, and then before Git's rules. So they can bring a file back, and never hide one. */
  readonly hostsOwn?: readonly string[];
  /** A folder that counts as a repository, even if it is none yet. */
  readonly top?: string;
}

/** A test of full paths, which reads each ignore file once. */
export function ignoredOn(disk: Disk, reader: Reader): (path: string, isFolder: boolean) => boolean {
  const rulingOf = rulingsOn(disk, reader);
  return (path, isFolder) => rulingOf(path, isFolder) === "hidden";
}

export function rulingsOn(disk: Disk, { hostsOwn = [], top }: Reader): (path: string, isFolder: boolean) => Ruling {
  const known = new Map<string, InForce>();

  function inForce(folder: string): InForce {
    const found = known.get(folder) ?? withRulesOf(folder);
    known.set(folder, found);
    return found;
  }

  function withRulesOf(folder: string): InForce {
    const above = folder.includes("/") ? inForce(parentOf(folder)) : { hosts: [], git: undefined };
    const has = (name: string) => disk.inspect(`${folder}/${name}`) !== undefined;
    const read = (...names: string[]) =>
      names.filter(has).map((name) => ({ folder, lines: linesIn(`${folder}/${name}`) }));
    // A repository inside another starts afresh. Ripgrep takes Jujutsu's for one, and Git does not.
    const outer = has(".git") || folder === top ? read(".git/info/exclude") : has(".jj") ? undefined : above.git;
    return { hosts: [...read(...hostsOwn), ...above.hosts], git: outer && [...read(".gitignore"), ...outer] };
  }

  return (path, isFolder) => {
    const { hosts, git = [] } = inForce(parentOf(path));
    const says = (rules: Rules) => verdictOf(rules, path, isFolder);
    return hosts.map(says).includes("shown") ? "shown" : git.map(says).find(Boolean);
  };
}

/** A search that has got into an ignored folder reads what is there. */
function verdictOf({ folder, lines }: Rules, path: string, isFolder: boolean): Ruling {
  const name = path.slice(folder.length + 1);
  if (name.includes("/") && lines.ignores(`${parentOf(name)}/`)) return "shown";
  const { ignored, unignored } = lines.test(isFolder ? `${name}/` : name);
  return ignored ? "hidden" : unignored ? "shown" : undefined;
}

/** A doubtful line hides nothing. If it starts with `!`, it brings back everything, as does a doubtful file. */
function linesIn(file: string): Ignore {
  const stats = lstatSync(file);
  const text = stats.isFile() && stats.size <= LARGEST_FILE ? readFileSync(file, "utf8") : "!*";
  // Ripgrep stops reading at bytes that are not UTF-8, and Claude Code's takes a BOM for part of the first line.
  const lines = (text.includes("\ufffd") ? "!*" : text).split(/\r?\n/).flatMap((line) => {
    if (PLAIN.test(line.replace(/^!/, "")) && line.split(/\*+/).length <= MOST_STARS + 1) return line;
    return /^\ufeff?!/.test(line) ? "!*" : [];
  });
  return ignore()({ ignorecase: false, allowRelativePaths: true }).add(lines);
}

function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/"));
}
