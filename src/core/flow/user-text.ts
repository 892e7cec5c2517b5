import { findLinks } from "./find-links.ts";
import { bothEnds, type Ledger, MOST_AT_ONCE } from "./ledger.ts";
import { spellingOf } from "./spelling.ts";
import { type Token, tokensOf } from "./words.ts";

/*
 * A message is stored as the hashes of its tokens, in order, cut into passages. Each word's entry lists the first and last
 * passages that hold it. So a word takes one look-up, and a phrase is sought whole, around its rarest word.
 */

export const USER = "user";

const PASSAGE_TOKENS = 120;
const MARK_LENGTH = 8;
const PLACES_PER_WORD = 16;
const LONGEST_PHRASE = 16_384;

/** A message's hash, a dot and the number of a passage in it. */
type Place = string;

export function rememberUserText(ledger: Ledger, text: string): void {
  const hashOf = tokenHasher(ledger);
  const message = ledger.hash("user message", text).slice(0, 12);
  const tokens = tokensOf(text);
  const places = new Map<string, Place[]>();
  const passages: [Place, string][] = [];
  for (let start = 0; start < tokens.length; start += PASSAGE_TOKENS) {
    const place = `${message}.${passages.length}`;
    const passage = tokens.slice(start, start + PASSAGE_TOKENS);
    passages.push([place, marksOf(passage, hashOf)]);
    for (const word of new Set(passage.filter(({ isWord }) => isWord).map(hashOf))) {
      const known = places.get(word);
      if (known) known.push(place);
      else places.set(word, [place]);
    }
  }
  const links = new Set(Array.from(findLinks(text), (link) => ledger.hash(USER, spellingOf(link))));
  // The oldest entries are forgotten first, so those that matter most are written last.
  for (const [place, marks] of bothEnds(passages, MOST_AT_ONCE / 8)) ledger.put(place, marks);
  const words = [...places.keys()].filter((word) => !links.has(word));
  for (const word of [...bothEnds(words, MOST_AT_ONCE / 2), ...bothEnds([...links], MOST_AT_ONCE / 2)]) {
    const all = new Set([...(ledger.get<Place[]>(word) ?? []), ...(places.get(word) ?? [])]);
    ledger.put(word, bothEnds([...all], PLACES_PER_WORD));
  }
}

/** Whether the user typed `text`, of more than one token, just so and in one piece. */
export function typedPhrase(ledger: Ledger, text: string): boolean {
  const tokens = text.length > LONGEST_PHRASE || text.trim() !== text ? [] : tokensOf(text);
  if (tokens.length < 2) return false;
  const hashOf = tokenHasher(ledger);
  // Every word is asked for before any is looked at, so that a remote store fetches them together.
  const places = tokens.filter(({ isWord }) => isWord).map((word) => ledger.get<Place[]>(hashOf(word)) ?? []);
  const [rarest = []] = places.sort((a, b) => a.length - b.length);
  const marks = marksOf(tokens, hashOf);
  const reach = Math.ceil(tokens.length / PASSAGE_TOKENS);
  return rarest.some((place) => marksAround(ledger, place, reach).includes(marks));
}

function marksAround(ledger: Ledger, place: Place, reach: number): string {
  const [message, middle] = place.split(".");
  let marks = "";
  for (let number = Math.max(0, Number(middle) - reach); number <= Number(middle) + reach; number++) {
    // A forgotten passage leaves a gap that no phrase can cross.
    marks += ledger.get<string>(`${message}.${number}`) ?? " ";
  }
  return marks;
}

function marksOf(tokens: readonly Token[], hashOf: (token: Token) => string): string {
  return tokens.map((token) => hashOf(token).slice(0, MARK_LENGTH)).join("");
}

function tokenHasher(ledger: Ledger): (token: Token) => string {
  const hashes = new Map<string, string>();
  return ({ text }) => {
    const hash = hashes.get(text) ?? ledger.hash(USER, spellingOf(text));
    hashes.set(text, hash);
    return hash;
  };
}
