import { expect, test } from "vitest";
import { Call } from "../../src/core/shell/commands/call.ts";
import { folderWith, judgeWith, lines } from "./judge.ts";

const read = (line) => new Call(line.split(" ").map((text) => ({ text })));
const rolesIn = (line) =>
  read(line)
    .uses.map(({ role, field, isOperand }) => `${isOperand ? "" : "flag's "}${role} ${field.text}`)
    .join(", ");

test.each([
  ["the last of several is the destination", "cp a b c", "tree a, tree b, destination c"],
  ["so is the second of two", "mv a b", "target a, destination b"],
  ["one alone is not", "ln a", "target a"],
  ["nor is any, after a flag named it", "mv -t d a b", "flag's destination d, target a, target b"],
  ["or before that flag", "mv a b -t d", "flag's destination d, target a, target b"],
  [
    "or beside another flag's value",
    "mv -S .bak -t d a b",
    "flag's suffix .bak, flag's destination d, target a, target b",
  ],
  ["another flag's value is no destination", "mv -S .bak a b", "flag's suffix .bak, target a, destination b"],
  ["without a last role, the others repeat", "grep x a b", "text x, file a, file b"],
  ["a later flag changes earlier operands", "grep a -e x", "flag's text x, file a"],
  ["a file after -- is a file, whatever it looks like", "cat -- -a --b", "file -a, file --b"],
  ["an unknown word after -- that is no flag", "tool -- a-b a--b - --", "maybe a-b, maybe a--b, maybe -, maybe --"],
  ["one that is a flag is taken apart", "tool -- -o/x --out=/y", "flag's maybe /x, flag's maybe /y"],
])("%s: %s", (_, line, roles) => expect(rolesIn(line)).toBe(roles));

test("flags after -- count as flags only where the operand's role is not known", () => {
  const flagsIn = (line) => read(line).flags.map(({ name }) => name);
  expect([flagsIn("tool -- -f --g"), flagsIn("cat -- -f --g")]).toEqual([["-f", "--g"], []]);
});

test("a word before a subcommand gets one role, from the row before it", () => {
  expect(rolesIn("git --unlisted a rm b")).toBe("maybe a, target b");
});

const cwd = folderWith(["a", "b", "own/policy.json", "keys/.env"]);
const judge = judgeWith(
  { allow: ["cp", "mv", "tool"], deny: ["tool --force"], paths: { under: [cwd], except: ["**/.env"] } },
  { cwd, ownFiles: [`${cwd}/own/policy.json`] },
);

lines(judge, "allow")`
  cp a b keys
  mv a own
  tool -- a--force
`;

lines(judge, "else")`
  cp keys a b
  cp a keys b
  cp -t b a keys
  mv a own -t b
  mv -S .bak policy.json own
  tool -- -o/etc/x
`;

lines(judge, "deny")`
  tool -- --force
`;
