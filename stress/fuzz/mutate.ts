const ODD = [
  ..."\0\t\r\n \"'`\\/.,:;@#%&*?!$~-_=+|<>()[]{}09aZ\x7f\x85\xa0ßſİ\u0301\u200b\u2028\u202e。．／\ufeff😀",
  "\ud800",
];
const LONGEST = 200_000;

export type Random = (below: number) => number;

export function seeded(seed: number): Random {
  let state = seed | 1;
  return (below) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * below);
  };
}

/** An input of the corpus after a few edits. Now and then a part is repeated thousands of times, to find slow paths. */
export function mutate(random: Random, corpus: readonly string[], words: readonly string[]): string {
  const pick = <T>(items: readonly T[]) => items[random(items.length)] as T;
  const part = (text: string, start = random(text.length)) => text.slice(start, start + 1 + random(24));
  let text = pick(corpus);
  for (let edits = 1 + random(1 + random(6)); edits > 0; edits--) {
    const at = random(text.length + 1);
    const piece = pick([() => pick(ODD), () => pick(words), () => pick(words), () => part(pick(corpus)), () => ""])();
    const times = random(400) === 0 ? 2 ** random(16) : 1;
    const removed = piece === "" || random(3) === 0 ? 1 + random(6) : 0;
    text = (text.slice(0, at) + piece.repeat(times) + text.slice(at + removed)).slice(0, LONGEST);
  }
  return text;
}
