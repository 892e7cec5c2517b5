// Three ways to make the next input: by edits of its text, of its tokens, or of the JSON that it holds.
const ODD = [
  ..."\0\t\r\n \"'`\\/.,:;@#%&*?!$~-_=+|<>()[]{}09aZ\x7f\x85\xa0ßſİ\u0301\u200b\u2028\u202e。．／\ufeff😀",
  "\ud800",
];
const LONGEST = 200_000;

export type Random = (below: number) => number;
export type Edit = (random: Random, corpus: readonly string[], words: readonly string[]) => string;

export function seeded(seed: number): Random {
  let state = seed | 1;
  return (below) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * below);
  };
}

export const pickWith =
  (random: Random) =>
  <T>(items: readonly T[]) =>
    items[random(items.length)] as T;

/** Now and then a part is repeated thousands of times, to find slow paths. */
const repeats = (random: Random) => (random(400) === 0 ? 2 ** random(16) : 1);
const fewEdits = (random: Random) => 1 + random(1 + random(6));

export const editText: Edit = (random, corpus, words) => {
  const pick = pickWith(random);
  const part = (text: string, start = random(text.length)) => text.slice(start, start + 1 + random(24));
  let text = pick(corpus);
  for (let edits = fewEdits(random); edits > 0; edits--) {
    const at = random(text.length + 1);
    const piece = pick([() => pick(ODD), () => pick(words), () => pick(words), () => part(pick(corpus)), () => ""])();
    const removed = piece === "" || random(3) === 0 ? 1 + random(6) : 0;
    text = (text.slice(0, at) + piece.repeat(repeats(random)) + text.slice(at + removed)).slice(0, LONGEST);
  }
  return text;
};

const TOKEN = /\w+|"[^"\n]*"|'[^'\n]*'|[-+*/%<>=&|]+|\s+|./gs;
const kindOf = (token = "") => token.replace(/^(\w|["']).*/s, "a").replace(/^[-+*/%<>=&|]+$/, "+");

/** Swaps a token for one of its kind, or a stretch for another that starts and ends alike. */
export const editTokens: Edit = (random, corpus, words) => {
  if (random(8) === 0) return editText(random, corpus, words);
  const pick = pickWith(random);
  const tokens: string[] = pick(corpus).match(TOKEN) ?? [];
  for (let edits = 1 + random(3); edits > 0; edits--) {
    const donors = `${pick(corpus)} ${pick(words)}`.match(TOKEN) ?? [];
    const at = random(tokens.length);
    const alike = (token: string) => donors.flatMap((each, index) => (kindOf(each) === kindOf(token) ? index : []));
    const from = pick(alike(tokens[at]));
    if (from === undefined) continue;
    const length = random(3) === 0 ? stretchAt(donors, from) : 1;
    const piece = random(6) === 0 ? pick(words) : donors.slice(from, from + length).join("");
    tokens.splice(at, length > 1 ? stretchAt(tokens, at) : 1, piece.repeat(repeats(random)));
  }
  return tokens.join("").slice(0, LONGEST);
};

/** How many tokens it takes to close the bracket that opens at `start`. */
function stretchAt(tokens: readonly string[], start: number): number {
  let [end, open] = [start, 0];
  do open += Number(/^[([{]$/.test(tokens[end])) - Number(/^[)\]}]$/.test(tokens[end++]));
  while (open > 0 && end < tokens.length);
  return end - start;
}

const ODD_VALUES = String.raw`[null, true, false, 0, -1, 1.5, 1e21, "", " ", "__proto__", "constructor", "\ud800", [],
  [[]], [null], {}, {"toString": 1}, {"__proto__": {"a": 1}}, {"length": 2}]`;

/** A member or an element: its holder, and its key there. */
type Slot = readonly [holder: object, key: string];

function slotsIn(holder: object, found: Slot[] = []): Slot[] {
  for (const [key, value] of Object.entries(holder)) {
    found.push([holder, key]);
    if (typeof value === "object" && value !== null) slotsIn(value, found);
  }
  return found;
}

/** One document, or one for each line. Undefined if it is neither. */
function documentsIn(text: string): unknown[] | undefined {
  for (const list of [text, text.trim().replaceAll("\n", ",")]) {
    try {
      return JSON.parse(`[${list}]`);
    } catch {}
  }
}

/** Changes values, keys and the order of things in JSON or JSON lines, so that most inputs are still JSON. */
export const editJson: Edit = (random, corpus, words) => {
  const pick = pickWith(random);
  const text = pick(corpus);
  const documents = random(8) === 0 ? undefined : documentsIn(text);
  if (documents === undefined) return editText(random, [text], words);

  function borrowed(key?: string): Slot {
    const slots = slotsIn(documentsIn(pick(corpus)) ?? []);
    const namesakes = slots.filter((slot) => slot[1] === key);
    return pick(namesakes) ?? pick(slots) ?? [[null], "0"];
  }
  const valueAt = ([holder, key]: Slot) => holder[key];
  const editString = (value: string) => (/^[[{]/.test(value) ? editJson : editText)(random, [value], words);
  const put = ([holder, key]: Slot, value: unknown) =>
    Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });
  const remove = ([holder, key]: Slot) => (Array.isArray(holder) ? holder.splice(+key, 1) : delete holder[key]);

  function add([holder, key]: Slot, [donor, name]: Slot): void {
    const text = JSON.stringify(donor[name]);
    for (let count = Math.min(repeats(random), LONGEST / text.length); count > 0; count--) {
      if (Array.isArray(holder)) holder.splice(+key, 0, JSON.parse(text));
      else put([holder, count > 1 ? `${name}${count}` : name], JSON.parse(text));
    }
  }

  function nested(value: unknown, key: string): unknown {
    for (let levels = Math.min(repeats(random), 1000); levels > 0; levels--)
      value = /^\d/.test(key) ? [value] : { [key]: value };
    return value;
  }

  const changes: ((slot: Slot) => unknown)[] = [
    (slot) => put(slot, pick(JSON.parse(ODD_VALUES))),
    (slot) => put(slot, valueAt(borrowed(slot[1]))),
    (slot) => put(slot, valueAt(borrowed(slot[1]))),
    (slot) => put(slot, valueAt(borrowed())),
    (slot) => put(slot, typeof valueAt(slot) === "string" ? editString(valueAt(slot)) : pick(words)),
    (slot) => put(slot, typeof valueAt(slot) === "string" ? pick(words) : nested(valueAt(slot), slot[1])),
    (slot) => add(slot, Array.isArray(slot[0]) ? slot : borrowed()),
    (slot) => add(slot, borrowed(pick(Object.keys(borrowed(slot[1])[0])))),
    (slot) => Array.isArray(slot[0]) || (put([slot[0], editString(slot[1])], valueAt(slot)) && remove(slot)),
    remove,
  ];
  for (let edits = 1 + random(1 + random(3)); edits > 0; edits--) {
    const slot = pick(slotsIn(documents));
    if (slot !== undefined) pick(changes)(slot);
  }
  return documents.map((document) => `${JSON.stringify(document)}\n`).join("");
};
