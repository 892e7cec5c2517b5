// Inputs that stress/fuzz.mjs found.
import { expect, test } from "vitest";
import { gateFor, load, policyWith } from "../support/gate.ts";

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
  ["Named classes", "**[a+[[:alpha*b*c*.pema:]]/**"],
  ["Named classes", "[[:upper:]]*"],
  ["Ranges in braces", "{1..12}.log"],
  ["must run upwards", "app/[user-id]/**"],
  ["must run upwards", "[Z-a]*"],
  ["at most 4096", "[a-z]".repeat(32_000)],
])("a glob that cannot be matched is refused at load: %s", (problem, glob) => {
  expect(() => load(excepting(glob))).toThrow(problem);
});

test.each([
  ["?.key", "😀.key"],
  ["[!a].key", "😀.key"],
  ["*.key", "😀.key"],
  ["[!-a]-[0-9-]", "b--"],
  ["\\[my-app\\]", "[my-app]"],
])("%s excepts %s", (glob, name) => {
  const { send } = gateFor(excepting(glob));
  const codes = [name, "other"].map((file) => send({ tool: "read", arguments: { file: `/srv/${file}` } }).code);
  expect(codes).toEqual(["out_of_scope", "allowed"]);
});

test("a shell line that is too deep for the stack gets `else`, as any other past a limit does", () => {
  const scope = { line: { shell: { allow: ["echo"] }, else: "needs_approval" } };
  const { send } = gateFor(policyWith({ sh: { class: "read", schema: true, scope } }));
  const { decision, reason } = send({ tool: "sh", arguments: { line: `echo $((${"1|".repeat(50_000)}1))` } });
  expect([decision, reason]).toEqual(["needs_approval", expect.stringContaining("too complex")]);
});
