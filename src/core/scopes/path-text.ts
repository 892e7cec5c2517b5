/**
 * Paths as text, with no disk. A "full" path is absolute and uses `/`: `/srv/app` or `C:/work`. Its own text says
 * which platform's rules apply, so a policy for a Windows machine is judged alike everywhere.
 */
import { isPlainAscii } from "../text.ts";

const DRIVE = /^[a-z]:[\\/]/i;
const UNTIDY = /\/\.{0,2}(?:\/|$)/;

export function isWindowsPath(path: string): boolean {
  return DRIVE.test(path);
}

export function isAbsolute(path: string): boolean {
  return path.startsWith("/") || isWindowsPath(path);
}

/** `path` as a full path, starting at the absolute `folder` if it is relative. Dot segments stay. */
export function fullPath(path: string, folder: string): string {
  const full = isAbsolute(path) ? path : `${folder}/${path}`;
  return isWindowsPath(full) ? full.charAt(0).toUpperCase() + full.slice(1).replaceAll("\\", "/") : full;
}

/** The top of a full path (`""` or `"C:"`), then its names. */
export function segmentsOf(full: string): string[] {
  return full.split("/").filter((name, index) => index === 0 || (name !== "" && name !== "."));
}

export function pathOf(segments: readonly string[]): string {
  return segments.length === 1 ? `${segments[0]}/` : segments.join("/");
}

/** Removes `.`, `..` and spare slashes from a full path, as a tool does that never looks at the disk. */
export function tidy(full: string): string {
  if (!UNTIDY.test(full)) return full;
  const kept: string[] = [];
  for (const name of segmentsOf(full)) {
    if (name !== "..") kept.push(name);
    else if (kept.length > 1) kept.pop();
  }
  return pathOf(kept);
}

/** The part of a tidy `path` below `folder`, by whole segments: `""` for the folder itself, `undefined` outside it. */
export function below(folder: string, path: string): string | undefined {
  const same = isWindowsPath(folder)
    ? lowerAscii(path.slice(0, folder.length)) === lowerAscii(folder)
    : path.startsWith(folder);
  if (!same) return undefined;
  if (path.length === folder.length || folder.endsWith("/")) return path.slice(folder.length);
  return path[folder.length] === "/" ? path.slice(folder.length + 1) : undefined;
}

export function lowerAscii(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/** One spelling for all that some file system takes as the same name. It is used only to refuse, never to admit. */
export function foldName(text: string): string {
  const lower = text.toLowerCase();
  if (isPlainAscii(text)) return lower;
  const bare = lower.replace(/\p{Default_Ignorable_Code_Point}/gu, "").normalize("NFD");
  return bare.toUpperCase().toLowerCase().replaceAll("ς", "σ").normalize("NFC");
}

/** The folded text, and one that keeps its length: `ß` folds to `ss`, which a glob's `?` or bracket would miss. */
export function foldingsOf(text: string): string[] {
  if (isPlainAscii(text)) return [text.toLowerCase()];
  const isOne = (folded: string) => [...folded].length === 1;
  const letters = [...text].map((letter) => [foldName(letter), letter.toLowerCase()].find(isOne) ?? letter);
  return [...new Set([foldName(text), letters.join("")])];
}

const WINDOWS_ALIAS = /[\\:<>"|?*]|[. ]$|~\d|^(?:con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]|conin\$|conout\$) *(?:\.|$)/i;

/** Whether Windows reads a name in `relative` as another file: a stream, a trailing dot, a short name or a device. */
export function hasWindowsAlias(relative: string): boolean {
  return relative.split("/").some((name) => WINDOWS_ALIAS.test(name));
}
