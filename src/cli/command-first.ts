import { isTerminal } from "./output.ts";

/** Lets shared options stand before the command, and takes no command at all for `decide`. */
export function commandFirst(words: readonly string[]): string[] {
  let index = 0;
  while (/^--(policy|state)(=|$)/.test(words[index] ?? "")) index += words[index]?.includes("=") ? 1 : 2;
  const next = words[index];
  if (next !== undefined && !next.startsWith("-")) return [next, ...words.toSpliced(index, 1)];
  if (next !== undefined && /^(-h|--help|-V|--version)$/.test(next)) return [next];
  return words.length === 0 && isTerminal(0) ? ["--help"] : ["decide", ...words];
}
