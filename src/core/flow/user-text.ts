import { oncePer } from "../once.ts";
import { findLinks } from "./find-links.ts";
import { bothEnds, type Ledger } from "./ledger.ts";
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
const MOST_WORDS = 12_000;
const MOST_PASSAGES = 200;
const LONGEST_PHRASE = 16_384;

/** A message's hash, a dot and the number of a passage in it. */
type Place = string;
type Hasher = (text: string) => string;
export type UserMessage = { readonly text: string };

/** What is kept of a message, before it is hashed. */
interface Excerpt {
  /** Each with its number in the message. */
  readonly passages: readonly (readonly [number, readonly Token[]])[];
  readonly words: readonly string[];
}

/** A remote store answers one request several times over, and a long message should be read only once. */
const excerptFor = oncePer(({ text }: UserMessage) => excerptOf(text));

export function rememberUserText(ledger: Ledger, message: UserMessage): void {
  const excerpt = excerptFor(message);
  const hashOf = tokenHasher(ledger);
  // The oldest entries are forgotten first, so those that matter most are written last.
  const places = rememberPassages(ledger, ledger.hash("user message", message.text).slice(0, 12), excerpt, hashOf);
  for (const word of new Set(excerpt.words.map(hashOf))) {
    const all = new Set([...(ledger.get<Place[]>(word) ?? []), ...(places.get(word) ?? [])]);
    ledger.put(word, bothEnds([...all], PLACES_PER_WORD));
  }
}

function excerptOf(text: string): Excerpt {
  const tokens = tokensOf(text);
  const numbers = Array.from({ length: Math.ceil(tokens.length / PASSAGE_TOKENS) }, (_, number) => number);
  const passageAt = (number: number) => tokens.slice(number * PASSAGE_TOKENS, (number + 1) * PASSAGE_TOKENS);
  const words = new Set(tokens.filter(({ isWord }) => isWord).map((word) => word.text));
  return {
    passages: bothEnds(numbers, MOST_PASSAGES).map((number) => [number, passageAt(number)]),
    words: [...bothEnds([...words], MOST_WORDS), ...bothEnds([...findLinks(text)], MOST_WORDS)],
  };
}

/** Gives the places of each word, by its hash. */
function rememberPassages(ledger: Ledger, message: string, { passages }: Excerpt, hashOf: Hasher) {
  const places = new Map<string, Set<Place>>();
  for (const [number, passage] of passages) {
    const place = `${message}.${number}`;
    ledger.put(place, marksOf(passage, hashOf));
    for (const word of passage.filter(({ isWord }) => isWord).map(({ text }) => hashOf(text))) {
      places.set(word, (places.get(word) ?? new Set<Place>()).add(place));
    }
  }
  return places;
}

/** Whether the user typed `text`, of more than one token, just so and in one piece. */
export function typedPhrase(ledger: Ledger, text: string): boolean {
  const tokens = text.length > LONGEST_PHRASE || text.trim() !== text ? [] : tokensOf(text);
  if (tokens.length < 2) return false;
  const hashOf = tokenHasher(ledger);
  // Every word is asked for before any is looked at, so that a remote store fetches them together.
  const places = tokens.filter(({ isWord }) => isWord).map((word) => ledger.get<Place[]>(hashOf(word.text)) ?? []);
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

function marksOf(tokens: readonly Token[], hashOf: Hasher): string {
  return tokens.map(({ text }) => hashOf(text).slice(0, MARK_LENGTH)).join("");
}

function tokenHasher(ledger: Ledger): Hasher {
  const hashes = new Map<string, string>();
  return (text) => {
    const hash = hashes.get(text) ?? ledger.hash(USER, spellingOf(text));
    hashes.set(text, hash);
    return hash;
  };
}
