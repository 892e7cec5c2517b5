// CEL, and the patterns in conditions and schemas.
import assert from "node:assert/strict";
import { compileExpression, parse } from "../../src/policy/cel/compile.ts";
import { LimitError, renewAllowance } from "../../src/policy/regex/allowance.ts";
import { ecmaMatcher, nativeRegex } from "../../src/policy/regex/matcher.ts";
import { tokensOf } from "../../src/policy/regex/tokens.ts";
import { translatedMatcher } from "../../src/policy/regex/translate.ts";
import { editTokens, pickWith } from "./mutate.ts";
import { gist, type Parser, UNREAD, wordsOf } from "./parser.ts";

const VARIABLES = {
  args: { amount: 5, to: ["a", "b"], text: "hello", nested: { n: null } },
  caller: { id: "a", roles: ["x"], claims: { limit: 3 } },
  tool: { name: "t", class: "c" },
  run: { labels: [], calls: 1 },
  now: 0,
};

function attempt<T>(work: () => T): T | Error {
  try {
    return work();
  } catch (error) {
    return error;
  }
}

function evaluated(source: string): unknown {
  const compiled = compileExpression(source, "boolean");
  return "problem" in compiled ? compiled.problem.message : attempt(() => compiled.evaluate(VARIABLES));
}

/** A condition gives true or false, and its negation the other. If it fails, so does its negation. */
export const cel: Parser = {
  seeds: () => [
    "args.amount * 2 > caller.claims.limit && !('x' in caller.roles)",
    "args.to.all(t, t.matches('^[a-z]+$')) || size(args.text) % 2 == 1",
    "has(args.nested.n) ? args['text'].startsWith(\"h\") : now.getHours() < 9",
    "args.to.map(t, {'k': t}).exists(m, m.k == string(int(1.5)))",
    "now - timestamp('2020-01-01T00:00:00Z') > duration('1h')",
    "cel.bind(n, args.?amount.orValue(1), (n - (2 - 1)) / 3 >= -(0.1 + n)) != (tool.name in [run.calls, 't'])",
    "args.text.substring(1, 3).split('l').join('-').lowerAscii().indexOf('e') == [1, 2][0]",
  ],
  words: wordsOf`( ) [ ] . .? ! - + / % && || ?: == in 1 1u 0x1f 1e308 null true r'\' b'a' ''' // args caller run.labels
    .filter(x,true) .exists_one(x,x) .size() .split('') .join() dyn( type( double( .__proto__ .constructor cel.bind(
    filter exists_one contains trim getDayOfYear uint bool toString (args.to+args.to) (1/0) 'Europe/Berlin'`,
  edit: editTokens,
  run(input) {
    if (attempt(() => parse(input)) instanceof Error) return UNREAD;
    const [value, negated] = [evaluated(input), evaluated(`!(${input}\n)`)];
    if (typeof value === "string") return gist(value);
    if (value instanceof Error) {
      assert.notEqual(typeof negated, "boolean", "a failure turns into a value");
      return gist(value.message);
    }
    assert.equal(typeof value, "boolean");
    if (typeof negated !== "string") assert.equal(negated, !value);
    return `${value} ${new Set(input.match(/\b\w+\(/g)).size} ${Math.min(input.length >> 4, 20)}`;
  },
};

const LETTERS = [..."aab1 -_.\n\\kAé\u2028", "😀"];

/** RE2 is given a pattern that matches just what the native engine's does, and no text stalls either. */
export const pattern: Parser = {
  seeds: () => ["^[a-z]+(-[a-z]+)*$", "(a|ab)*\\d{2,3}?\\.", "^(?=.*\\w)\\S+\\b", "(?<n>[^\\s\\]])\\1|\\p{L}+", "\\:."],
  words: wordsOf`(a+)+ (?:a|) () (?!a) (?<=a) [] [^] [\b] [a-\d] \B \W \x61 \u0061 \u{61} \cJ \0 \k {0} {01} {1,} * +? ^ $ |`,
  run(input, random) {
    const regex = attempt(() => nativeRegex(input));
    if (regex instanceof Error) return UNREAD;
    renewAllowance();
    const tokens = tokensOf(regex);
    assert.equal(tokens.map(({ text }) => text).join(""), regex.source);
    if (input.length > 200) return "long";
    const isAscii = random(20) > 0;
    const letters = isAscii ? LETTERS.slice(0, -3) : LETTERS.slice(0, -1);
    const linear = translatedMatcher(tokens, regex.flags, isAscii ? 0x7f : 0xffff);
    for (let tries = 0; linear && tries < 8; tries++) {
      const text = Array.from({ length: random(5) }, () => pickWith(random)(letters)).join("");
      assert.equal(linear(text), regex.test(text), `RE2 differs on ${JSON.stringify(text)}`);
    }
    const stalled = random(20) === 0 && attempt(() => ecmaMatcher(regex)(`${"a".repeat(2 ** random(14))}!`));
    assert.ok(!(stalled instanceof Error) || stalled instanceof LimitError, stalled);
    return tokens
      .map(({ kind }) => kind[1])
      .join("")
      .slice(0, 5);
  },
};
