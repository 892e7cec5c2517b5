import type { Policy } from "../core/policy.ts";
import type { Store } from "../store/store.ts";

/** Words as one line for a POSIX shell. */
export function shellLine(words: readonly string[]): string {
  return words.map(shellWord).join(" ");
}

function shellWord(word: string): string {
  if (/^[\w/.:@+,-]+$/.test(word)) return word;
  // Hosts put variables into their settings before a shell sees them, so no name may follow a `$`.
  return `'${word.replaceAll("'", "'\\''").replaceAll("$", () => "$''")}'`;
}

/** What an approver runs to answer a pending action, once they have put in their key's file. */
export function approveLine(id: string, { files: [file] }: Policy, { location }: Store): string {
  const where = [...(file === undefined ? [] : ["--policy", file]), "--state", location];
  return `${shellLine(["remit", "approve", id, ...where])} --key KEY_FILE`;
}
