import { once } from "../once.ts";
import { isAddress, isTopLevelDomain, topLevelDomainList } from "./spelling.ts";
import { hasLetterOrDigit, innerSpan, plainForm } from "./words.ts";

const linkify = once(() => {
  const { LinkifyIt } = require("linkify-it") as typeof import("linkify-it");
  return new LinkifyIt({ fuzzyLink: true, fuzzyIP: true, urlAuth: true, tlds: topLevelDomainList() });
});
const entities = once(() => require("entities/decode") as typeof import("entities/decode"));

/** Browsers drop tabs and line breaks from a target, and read `\` as `/`. */
const ABSOLUTE = String.raw`(?=[\0- ]*(?:www\.|[a-z][a-z\d+.\t\r\n-]*:|[/\\][\t\r\n]*[/\\]))`;
const ATTRIBUTE = String.raw`(?<=[\s"'/])(?:href|src|srcset|action|formaction|poster|background|data|ping)\s*=`;
const QUOTED_TARGET = `"${ABSOLUTE}([^"]*)"?|'${ABSOLUTE}([^']*)'?`;

/** Where markup says exactly what a link is. The target is the one group that matches. */
const MARKUP = new RegExp(
  [
    String.raw`${ATTRIBUTE}\s*(?:${QUOTED_TARGET}|(?!\s)${ABSOLUTE}([^\s>]+))`,
    String.raw`url\(\s*(?:${QUOTED_TARGET})`,
    String.raw`\][(:]\s*<${ABSOLUTE}([^<>\n]*)>`,
    String.raw`\]\(\s*(?!\s)${ABSOLUTE}((?:[^\s()]|\([^\s()]*\)){1,4096})(?=[\s)])`,
    String.raw`<(?=[a-z][a-z\d+.-]{0,31}:\/\/|mailto:)([^\s<>]+)>`,
  ].join("|"),
  "gi",
);

const SCHEME = once(
  () => /[a-z]:[/\\]{2}|(?:https?|ftp|mailto|javascript|\btel):[^\s*_]|\bdata:\w+\/|\bwww\.[\p{L}\p{N}]/u,
);
const NO_SCHEME = /(?<![a-z\d/])\/\/(?:\[[\da-f]*:|[^/.]{1,128}\.[a-z\d])/;
const UP_TO_PATH = /^(?:[^/?#]*:\/\/|\/\/)?[^/?#]*/;
const IP_ADDRESS = /(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)|@\[/;
/** Two readings, since a label may end where its script changes. */
const LAST_LABEL = once(() => /(?<=[^\s.]\.|[a-z\d]。)(?=([\p{L}\p{M}]*))(?:xn--|[a-z\d]*)/gu);
const OPENING = once(() => /["'`<>([{*_~\p{Pi}]/u);
const CLOSING = once(() => /["'`>)\]}*_~.,;:!?…。\p{Pf}]/u);
const LONGEST_PARSED = 8192;
const MOST_CLOSING_MARKS = 8;

/**
 * Every link and e-mail address that some mail or chat client would make of `text`, as written. Clients differ, so the
 * text is read both as plain and as markup, and where they could end a link in different places the longest counts.
 */
export function* findLinks(text: string): Generator<string> {
  const seen = new Set<string>();
  for (const reading of readingsOf(text)) {
    const targets: string[] = [];
    const prose = reading.replace(MARKUP, (whole: string, ...found: unknown[]) => {
      targets.push(found.find((group) => typeof group === "string") as string);
      const end = (found.at(-2) as number) + whole.length;
      // Shown as plain text, a target runs on into whatever touches it.
      return /^[^\s<>]*[a-z\d]/i.test(reading.slice(end, end + LONGEST_PARSED)) ? whole : " ";
    });
    for (const link of candidates(targets, prose)) {
      if (!seen.has(link)) yield link;
      seen.add(link);
    }
  }
}

function readingsOf(text: string): Set<string> {
  const decoded = text.includes("&") ? entities().decodeHTMLAttribute(text) : text;
  const rendered = decoded.replace(/\\(?=[!-/:-@[\]-`{-~])|\p{Default_Ignorable_Code_Point}/gu, "");
  return new Set([text.replaceAll("&amp;", "&"), rendered]);
}

function* candidates(targets: readonly string[], prose: string): Generator<string> {
  for (const target of targets) yield* [target.trim(), ...laterLinks(target)].map(withoutMailto);
  // U+FEFF is white space to JavaScript alone.
  for (const piece of new Set(prose.split(/[\p{White_Space}<]+/u))) {
    if (mayHoldLink(piece)) yield* [...linksInPiece(piece), ...laterLinks(piece)].map(withoutMailto);
  }
}

/** Wider than any one client: linkify-it passes over hosts that are very long, hold `_` or follow certain marks. */
function mayHoldLink(piece: string): boolean {
  if (!/[.:@。．｡]/.test(piece)) return false;
  const folded = plainForm(piece).toLowerCase();
  if (SCHEME().test(folded) || NO_SCHEME.test(folded) || IP_ADDRESS.test(folded)) return true;
  for (const readings of folded.matchAll(LAST_LABEL())) if (readings.some(isTopLevelDomain)) return true;
  return false;
}

/** The library's links, if they account for all that matters in a piece without spaces. Otherwise the whole piece. */
function linksInPiece(piece: string): string[] {
  const bare = trimMarks(piece).replace(/['’]s$/, "");
  const addresses = bare.split(/[,;]/).map(trimMarks);
  if (addresses.every(isAddress)) return addresses;
  const matches = (bare.length <= LONGEST_PARSED && linkify().match(bare)) || [];
  const isAccountedFor = matches.every((match, index) => {
    const before = bare.slice(matches[index - 1]?.lastIndex ?? 0, match.index);
    const after = bare.slice(match.lastIndex, matches[index + 1]?.index);
    const runsOn = hasLetterOrDigit(after) || after.length > MOST_CLOSING_MARKS;
    return !mayHoldLink(before) && !/[\w.@%/\\-]$/.test(before) && !runsOn;
  });
  return matches.length > 0 && isAccountedFor ? matches.map(({ raw }) => raw) : [bare];
}

/** A client that ends a link inside its path, as at a stray bracket, goes on to find others in the rest. */
function laterLinks(text: string): string[] {
  const rest = text.replace(UP_TO_PATH, "");
  if (!mayHoldLink(rest)) return [];
  if (text.length > LONGEST_PARSED) return [rest];
  const later = linkify()
    .match(text)
    ?.filter(({ index }) => index >= text.length - rest.length);
  return later?.map(({ raw }) => trimMarks(raw)).filter(mayHoldLink) ?? [];
}

function trimMarks(piece: string): string {
  const [start, end] = innerSpan(piece, OPENING(), CLOSING());
  if (piece.length - end > MOST_CLOSING_MARKS) return piece.slice(start);
  const inner = piece.slice(start, end);
  // A bracket that the link itself opened is part of it, as in `/wiki/Mercury_(planet)`.
  const closesOwn = piece[end] === ")" && inner.lastIndexOf("(") > Math.max(inner.lastIndexOf(")"), inner.indexOf("/"));
  return closesOwn && inner.includes("/") ? `${inner})` : inner;
}

function withoutMailto(link: string): string {
  const address = link.replace(/^mailto:/i, "");
  return isAddress(address) ? address : link;
}
