// Inputs that stress/fuzz.mjs found.
import { expect, test } from "vitest";
import { load, policyWith } from "../support/gate.ts";

const excepting = (glob) =>
  policyWith({
    read: {
      class: "read",
      schema: { properties: { file: {} } },
      scope: { file: { path: { under: ["/srv"], except: [glob], resolve: false } } },
    },
  });

test.each([
  ["line break", "*a*b*c*\u2028d"],
  ["at most 4096", `*${"a".repeat(70_000)}`],
  ["at most 4096", "[a-z]".repeat(32_000)],
])("a glob that cannot be matched is refused at load: %s", (problem, glob) => {
  expect(() => load(excepting(glob))).toThrow(problem);
});
