// Keys, tools, tenants and roles come again and again. Giving back the very same string each time saves making it, and
// every later look-up by it finds its hash ready. Bytes are hashed and compared a word, which is four, at a time.

const SLOT_BITS = 12;
const SLOTS = 2 ** SLOT_BITS;
const WORDS_PER_SLOT = 8;

const texts = new Array<string>(SLOTS).fill("");
/** Each text's words. The last is filled up with zeros, of which it has at least one. */
const spellings = new Int32Array(SLOTS * WORDS_PER_SLOT);
/** The hash that last missed each slot. A text gets in at its second miss, so that ids do not push out what repeats. */
const missed = new Int32Array(SLOTS);

/** What `toString("latin1")` calls, after checks that cost more than the copy. */
type Slicer = Buffer & { latin1Slice(start: number, end: number): string };

export function hashStep(hash: number, word: number): number {
  return Math.imul(hash ^ (hash >>> 15) ^ word, 0x9e3779b1);
}

/** The first `count` bytes of a little-endian word, where `count` is under 4. */
export function firstBytes(word: number, count: number): number {
  return word & ~(-1 << (8 * count));
}

/** The text of printable ASCII bytes. `view` shows the same bytes, and `hash` is of all their words. */
export function asciiText(bytes: Buffer, view: DataView, start: number, end: number, hash: number): string {
  const wholeWords = (end - start) >> 2;
  if (wholeWords >= WORDS_PER_SLOT) return (bytes as Slicer).latin1Slice(start, end);
  const lastWord = firstBytes(view.getInt32(start + 4 * wholeWords, true), (end - start) & 3);
  const slot = hash >>> (32 - SLOT_BITS);
  const base = slot * WORDS_PER_SLOT;
  let same = 0;
  while (same < wholeWords && spellings[base + same] === view.getInt32(start + 4 * same, true)) same++;
  if (same === wholeWords && spellings[base + same] === lastWord) return texts[slot] as string;

  const text = (bytes as Slicer).latin1Slice(start, end);
  if (missed[slot] === hash) {
    for (; same < wholeWords; same++) spellings[base + same] = view.getInt32(start + 4 * same, true);
    spellings[base + wholeWords] = lastWord;
    texts[slot] = text;
  }
  missed[slot] = hash;
  return text;
}
