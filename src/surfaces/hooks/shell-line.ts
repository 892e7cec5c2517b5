/** Words as one line for a POSIX shell. */
export function shellLine(words: readonly string[]): string {
  return words.map(shellWord).join(" ");
}

function shellWord(word: string): string {
  if (/^[\w/.:@+,-]+$/.test(word)) return word;
  // Hosts put variables into their settings before a shell sees them, so no name may follow a `$`.
  return `'${word.replaceAll("'", "'\\''").replaceAll("$", () => "$''")}'`;
}
