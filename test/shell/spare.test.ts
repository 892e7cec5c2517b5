import { expect, test } from "vitest";
import { spareProblem } from "../../src/core/scopes/glob.ts";
import { pathGain } from "../../src/review/diff/paths.ts";

test("a spared name is one plain file name", () => {
  expect(spareProblem(".env.example")).toBeUndefined();
  expect(["", "*.example", "a/b", " a", "{a,b}"].filter((name) => !spareProblem(name))).toEqual([]);
});

test("sparing one more name is a loosening, and sparing one fewer is not", () => {
  const strict = { under: ["/app"], except: ["**/.env.*"] };
  const loose = { ...strict, spare: [".env.example"] };
  expect(pathGain(strict, loose, ["/", "/"])).toContain(".env.example");
  expect(pathGain(loose, strict, ["/", "/"])).toBeUndefined();
});
