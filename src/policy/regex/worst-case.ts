import type { Token } from "./tokens.ts";

/** A part of a pattern can match at one place in at most `factor * (length + 1) ** degree` ways. */
interface Ways {
  readonly factor: number;
  readonly degree: number;
}

const ONE: Ways = { factor: 1, degree: 0 };
const UNBOUNDED: Ways = { factor: Infinity, degree: 0 };

const both = (a: Ways, b: Ways): Ways => ({ factor: a.factor * b.factor, degree: a.degree + b.degree });
const either = (a: Ways, b: Ways): Ways => ({ factor: a.factor + b.factor, degree: Math.max(a.degree, b.degree) });

function countsOf(repeat: string): [least: number, most: number] {
  if (repeat[0] !== "{") return [repeat[0] === "+" ? 1 : 0, repeat[0] === "?" ? 1 : Infinity];
  const [least, most = least] = repeat.replace(/[{}?]/g, "").split(",");
  return [Number(least), most ? Number(most) : Infinity];
}

function repeated(ways: Ways, least: number, most: number): Ways {
  if (most === Infinity) return ways.factor === 1 && ways.degree === 0 ? { factor: 1, degree: 1 } : UNBOUNDED;
  return { factor: (most - least + 1) * ways.factor ** most, degree: ways.degree * most };
}

/** An upper bound on the steps that a backtracking engine takes, by the length of the text. It may be infinite. */
export function worstCase(tokens: readonly Token[]): (length: number) => number {
  if (tokens.some((token) => token.kind === "other")) return () => Infinity;
  let next = 0;
  let anchored = tokens[0]?.text === "^";

  /** Reads to the end of a group. `size` is the steps along one way, leaving out rounds of unbounded repeats. */
  function readGroup(isTop: boolean): { ways: Ways; size: number } {
    let earlier: Ways = { factor: 0, degree: 0 };
    let ways = ONE;
    let size = 1;
    for (let token = tokens[next++]; token && token.kind !== "close"; token = tokens[next++]) {
      if (token.kind === "or") {
        [earlier, ways] = [either(earlier, ways), ONE];
        if (isTop) anchored = false;
        continue;
      }
      const part = token.kind === "group" || token.kind === "lookaround" ? readGroup(false) : { ways: ONE, size: 1 };
      const repeat = tokens[next]?.kind === "repeat" ? tokens[next++] : undefined;
      const [least, most] = repeat ? countsOf(repeat.text) : [1, 1];
      ways = both(ways, repeated(part.ways, least, most));
      size += part.size * (most === Infinity ? least + 1 : most);
    }
    return { ways: either(earlier, ways), size };
  }

  const { ways, size } = readGroup(true);
  const degree = ways.degree + (anchored ? 0 : 1);
  return (length) => size * ways.factor * (length + 1) ** degree;
}
