import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { parseJsonc } from "../../src/policy/jsonc.ts";

const GAPS = ["", "", "", " ", "\n", "//x\n", '// "\r', "//\u2028 1\n", "/* , */", '/*"*/', "/**/", "/*/ */"];
const SLIPS = [",", ",", "/*", "*/", "/", "//", '"', "\\", "1", "]", "\u00a0"];
const TOKENS = [
  "{",
  '"a//"',
  ":",
  "[",
  "1",
  ",",
  '"/*\\",]"',
  ",",
  "[",
  "]",
  ",",
  "]",
  ",",
  '"b\\\\"',
  ":",
  "{",
  "}",
  ",",
  "}",
  "",
];

test("comments and trailing commas are read just as jsonc-parser reads them", () => {
  const gaps = fc.array(fc.constantFrom(...GAPS), { minLength: TOKENS.length, maxLength: TOKENS.length });
  const slips = fc.array(fc.tuple(fc.nat(TOKENS.length), fc.constantFrom(...SLIPS)), { maxLength: 2 });
  let sound = 0;
  fc.assert(
    fc.property(gaps, slips, (between, inserted) => {
      const parts = TOKENS.map((token, at) => between[at] + token);
      for (const [at, slip] of inserted) parts.splice(at, 0, slip);
      const [text, errors] = [parts.join(""), []];
      const value = parse(text, errors, { allowTrailingComma: true });
      if (errors.length === 0) sound++;
      expect(parseJsonc(text).value).toEqual(errors.length === 0 ? value : undefined);
    }),
    { seed: 1, numRuns: 3000 },
  );
  expect(sound).toBeGreaterThan(500);
});

test.each(['{"a": 1, /* again */ "a": 2}', "[9007199254740993, ] // rounded"])("%s is still refused", (text) => {
  expect(parseJsonc(text).problems).toHaveLength(1);
});
