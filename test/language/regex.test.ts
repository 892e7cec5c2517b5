import { Script } from "node:vm";
import fc from "fast-check";
import { RE2JS } from "re2js";
import { expect, onTestFinished, test, vi } from "vitest";
import { affords, LimitError, renewAllowance } from "../../src/policy/regex/allowance.ts";
import { celMatcher, ecmaMatcher, nativeRegex } from "../../src/policy/regex/matcher.ts";
import { re2Matcher } from "../../src/policy/regex/re2.ts";
import { tokensOf } from "../../src/policy/regex/tokens.ts";
import { translatedMatcher } from "../../src/policy/regex/translate.ts";
import { worstCase } from "../../src/policy/regex/worst-case.ts";

const PIECES =
  String.raw`a b A . \s \S \w \W \d \b \B ^ $ | ( ) (?: (?<n> * + ? *? {2} {1,2} {02} { } [ ] [^ - [ab] [^a] [\s\S] [] [^]
  \: \. \n \u00e9 \x41 \p{L} \cJ \0 \1 [\b] é [[:alpha:]] (a|b) (?:a*)`.split(/\s+/);
const joined = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((parts) => parts.join(""));
const texts = fc.array(joined([..."aabA1:.-{ \n\r\v\u00a0\u2028é\u017f"], 4), { minLength: 20, maxLength: 20 });

function succeeds(make) {
  try {
    return Boolean(make());
  } catch {
    return false;
  }
}

test("a translated pattern matches what the native engine does", () => {
  const patterns = joined(PIECES, 5).filter((source) => succeeds(() => nativeRegex(source)));
  const property = fc.property(patterns, texts, (source, samples) => {
    renewAllowance();
    const regex = nativeRegex(source);
    const matches = translatedMatcher(tokensOf(regex), regex.flags, 0x207f);
    fc.pre(matches !== undefined);
    expect(samples.map(matches)).toEqual(samples.map((text) => regex.test(text)));
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});

test("a CEL pattern matches what RE2 does", () => {
  const patterns = fc.tuple(fc.constantFrom("", "(?i)"), joined(PIECES, 5)).map((parts) => parts.join(""));
  const property = fc.property(patterns, texts, (source, samples) => {
    fc.pre(succeeds(() => RE2JS.compile(source)));
    renewAllowance();
    const program = RE2JS.compile(source);
    expect(samples.map(celMatcher(source))).toEqual(samples.map((text) => program.test(text)));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.each(["^(a+)+$", "^(a|a)*$", "(a?){40}a{40}", "a*a*a*a*a*b", "^(a*)\\1$", "^(?=(a+)+b)"])(
  "%s is not taken for quick",
  (source) => {
    expect(worstCase(tokensOf(nativeRegex(source)))(100)).toBeGreaterThan(1e9);
  },
);

test.each(["a", "é", "😀"])("a nested repeat over %s gets its answer", (letter) => {
  renewAllowance();
  const matches = ecmaMatcher(nativeRegex("^([\\p{L}😀]+)+$"));
  expect([matches(letter.repeat(80)), matches(`${letter.repeat(80)}!`)]).toEqual([true, false]);
});

test("the time limit is for the whole check", () => {
  renewAllowance();
  const matches = ecmaMatcher(nativeRegex("^(?=a)(a+)+$"));
  expect(() => Array.from({ length: 100_000 }, () => matches(`${"a".repeat(20)}!`))).toThrow(LimitError);
});

/** Leaves no match to the native engine for being quick. */
function useUpUntimedSteps() {
  renewAllowance();
  expect(affords(20_000_000)).toBe(true);
}

function spyOn(holder, name) {
  const spy = vi.spyOn(holder, name);
  onTestFinished(() => spy.mockRestore());
  return spy;
}

test.each([
  [/^a{0,1000000000000000000000}$/u, "aa"],
  [/^a{0,1000000000000000000000}$/u, "a{0,1e+21}"],
  [/^(?:a{0,40}){0,40}$/u, "aa"],
  [/\bsecret\b/iu, "\u017fecret"],
  [/^a\B/iu, "a\u212a"],
  [/\B/u, "a😀a"],
])("%s gives one answer on %s, whatever is left of the allowance", (regex, text) => {
  useUpUntimedSteps();
  expect(ecmaMatcher(regex)(text)).toBe(regex.test(text));
});

test("a long fixed start is matched, and never sought with indexOf", () => {
  renewAllowance();
  const matches = re2Matcher("(?s)a{300}ba{300}");
  const half = "a".repeat(300);
  const searches = spyOn(String.prototype, "indexOf");
  expect([`x${half}b${half}`, `b${half}${half}`].map(matches)).toEqual([true, false]);
  expect(searches.mock.calls.filter(([sought]) => sought.length > 250)).toEqual([]);
});

test("a large pattern is set up under the timer, even for an empty text", () => {
  renewAllowance();
  const matches = re2Matcher("[ab]{1000}".repeat(20));
  const timers = spyOn(Script.prototype, "runInContext");
  expect(["", ""].map(matches)).toEqual([false, false]);
  expect(timers).toHaveBeenCalledTimes(1);
});

test("a pattern keeps at most 256 KiB of states between matches", () => {
  renewAllowance();
  const compiled = spyOn(require("re2js").RE2JS, "compile");
  const matches = re2Matcher("1[01]{14}[xy]");
  const text = Array.from({ length: 500 }, (_, index) => (index * 7919).toString(2)).join("");
  expect([`${text}${"1".repeat(15)}x`, text].map(matches)).toEqual([true, false]);
  const { stateBudget, memBudget } = compiled.mock.results[0].value.re2().lazyDFA;
  expect(stateBudget - memBudget).toBeLessThanOrEqual(256 * 1024);
});

test("patterns share the list of all characters", () => {
  useUpUntimedSteps();
  expect(ecmaMatcher(/^.$/u)("😀")).toBe(true);
  const pieces = spyOn(String, "fromCodePoint");
  expect(ecmaMatcher(/^..$/u)("😀")).toBe(false);
  expect(pieces.mock.calls.length).toBeLessThan(100);
});
