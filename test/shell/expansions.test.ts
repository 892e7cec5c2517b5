import { expect, test } from "vitest";
import { trim } from "../../src/core/shell/patterns.ts";
import { expandBraces } from "../../src/core/shell/syntax/braces.ts";

test.each([
  ["{a,b{c,d}}{1,2}", "a1 a2 bc1 bc2 bd1 bd2"],
  ["{100..98}", "100 99 98"],
  ["{9..011}", "009 010 011"],
  ["{-01..1}", "-01 000 001"],
  ["{25..1..-10}", "25 15 5"],
  ["{a..c}{X..Y}", "aX aY bX bY cX cY"],
  ["{x1..3}{1..3x}{a..Z}{A..z}", "{x1..3}{1..3x}{a..Z}{A..z}"],
])("%s is %s", (word, words) => expect(expandBraces(word).join(" ")).toBe(words));

test.each([
  ["#", "*.", "b.c"],
  ["##", "*.", "c"],
  ["%", ".*", "a.b"],
  ["%%", ".*", "a"],
  ["#", "b", "a.b.c"],
])("a.b.c, trimmed by %s%s, is %s", (operator, pattern, rest) => expect(trim("a.b.c", pattern, operator)).toBe(rest));
