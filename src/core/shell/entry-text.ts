const WORD = /(?:'[^']*'|"[^"]*"|[^\s'"])+/g;
const QUOTED = /'([^']*)'|"([^"]*)"/g;

export function wordsOfEntry(entry: string): string[] {
  return (entry.match(WORD) ?? []).map((word) => word.replace(QUOTED, "$1$2"));
}

/** Why an `allow`, `ask` or `deny` entry would not do what its author expects, if so. */
export function shellEntryProblem(entry: string): string | undefined {
  // A preset has hundreds of entries, and each hook call checks them all.
  if (/^[\w.][\w .=:/+@-]*$/.test(entry)) return undefined;
  const bare = entry.replace(QUOTED, "x");
  if (entry.trim() === "") return "An entry cannot be empty.";
  if (/['"]/.test(bare)) return "A quote is never closed.";
  if (/[*?]/.test(bare)) {
    return 'An entry has no wildcards: "git log" already covers all that starts with those words. Quote a literal "*" or "?".';
  }
  if (/[;&|<>()`$\n]/.test(bare)) {
    return "An entry is the first words of one command. Give each command of a list or a pipe an entry of its own.";
  }
  if (/^\s*-/.test(bare)) return 'An entry starts with a program, as in "git push --force".';
  return undefined;
}
