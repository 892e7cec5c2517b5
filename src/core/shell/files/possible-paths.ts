/** Files that hold nothing of anyone's. */
export const DEVICE = /^\/dev\/(null|zero|u?random|std(in|out|err)|fd\/([012]|63))$/;

/** Bash opens these as network connections. */
export const SOCKET = /^\/dev\/(tcp|udp)\//;

const WEB_ADDRESS = /\b(?!file:)[a-z][a-z\d+]{1,15}:\/\/[\w[][^\s,]*/gi;

/** Whatever a program might open, given this word: all of it, or a part, as in `key=path`, `a,b`, `rev:path`, `@file`. */
export function possiblePaths(word: string): string[] {
  const climbs = word.includes("..");
  const text = climbs ? word : word.replace(WEB_ADDRESS, "");
  const parts = [text, ...text.split(/[=,:]/)].flatMap((part) => [part, part.replace(/^([@<!+{]+|\(\w*\))/, "")]);
  // Prose can be longer than any file name.
  return [...new Set(parts)].filter((part) => part !== "" && (climbs || part.length < 256 || /^[/~]/.test(part)));
}

/** A `data:` address, which Node and Deno load as they would a file. Addresses may hold stray white space. */
export const isInlineCode = (word: string) => word.includes(",") && /(^|[=,])data:/i.test(word.replace(/\s/g, ""));

/** Tells `src/a` and `a.txt` from `build` and `1.2.3`, where there is no scope to try them against. */
export const looksLikePath = (word: string) => /^[.~]|\/|\.[a-z]\w*$/i.test(word);
