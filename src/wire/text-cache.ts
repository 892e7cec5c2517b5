// Keys, tools, tenants and roles come again and again. Giving back the very same string each time saves making it, and
// every later look-up by it finds its hash ready.

const SLOTS = 4096;
const LONGEST = 32;

const texts = new Array<string>(SLOTS).fill("");
/** Each slot's length and then its bytes, which are much quicker to compare than a string's characters. */
const spellings = new Uint8Array(SLOTS * (LONGEST + 1));

/** What `toString("latin1")` calls, after checks that cost more than the copy. */
type Slicer = Buffer & { latin1Slice(start: number, end: number): string };

export function hashStep(hash: number, code: number): number {
  return (Math.imul(hash, 31) + code) | 0;
}

/** The text of some ASCII bytes, whose `hash` was made with `hashStep`. */
export function asciiText(bytes: Buffer, start: number, end: number, hash: number): string {
  const length = end - start;
  if (length > LONGEST) return (bytes as Slicer).latin1Slice(start, end);
  const slot = Math.imul(hash, 0x9e3779b1) >>> 20;
  const base = slot * (LONGEST + 1);
  let same = 0;
  while (same < length && spellings[base + 1 + same] === bytes[start + same]) same++;
  if (same < length || spellings[base] !== length) {
    spellings[base] = length;
    for (; same < length; same++) spellings[base + 1 + same] = bytes[start + same] as number;
    texts[slot] = (bytes as Slicer).latin1Slice(start, end);
  }
  return texts[slot] as string;
}
