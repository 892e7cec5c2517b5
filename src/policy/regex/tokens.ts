export interface Token {
  /** A `character` matches exactly one: a literal, an escape, a class or a dot. */
  readonly kind: "character" | "anchor" | "repeat" | "group" | "lookaround" | "close" | "or" | "other";
  readonly text: string;
}

const CLASS = String.raw`\[(?:\\[^]|[^\\\]])*\]`;
const ESCAPE = String.raw`\\x[\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\c[a-zA-Z]|\\0(?!\d)|\\[^\dck]`;
const UNICODE_ESCAPE = String.raw`\\[pPu]\{[^}]*\}|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F][\da-fA-F]{2}`;

function tokenPattern(unicode: boolean): RegExp {
  const kinds = {
    anchor: String.raw`[$^]|\\[bB]`,
    repeat: String.raw`(?:[*+?]|\{\d+(?:,\d*)?\})\??`,
    lookaround: String.raw`\(\?<?[=!]`,
    group: String.raw`\((?:\?:|\?<[^>]+>|(?!\?))`,
    close: String.raw`\)`,
    or: String.raw`\|`,
    character: `${CLASS}|${unicode ? `${UNICODE_ESCAPE}|` : ""}${ESCAPE}|[^\\\\(]`,
    other: "[^]",
  };
  const choices = Object.entries(kinds).map(([kind, source]) => `(?<${kind}>${source})`);
  return new RegExp(choices.join("|"), unicode ? "gu" : "g");
}

/** Splits a valid ECMAScript pattern. `other` starts whatever needs more context to read, such as a backreference. */
export function tokensOf(regex: RegExp): Token[] {
  return Array.from(regex.source.matchAll(tokenPattern(regex.unicode)), ({ 0: text, groups = {} }) => ({
    kind: Object.keys(groups).find((kind) => groups[kind] !== undefined) as Token["kind"],
    text,
  }));
}
