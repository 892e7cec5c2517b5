import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";

/** From the inside out. A file may import from its own ring and from those before it. */
const RINGS = [
  ["core"],
  ["policy", "wire", "audit"],
  ["store"],
  ["gate"],
  ["executor", "sources"],
  ["index.ts", "review", "surfaces"],
  ["adapters", "cli"],
  ["launcher"],
];
const PURE_BUILT_INS = ["node:crypto", "node:url"];

const ringOf = (file: string) => RINGS.findIndex((ring) => ring.includes(file.split("/")[0]));

const files = readdirSync("src", { recursive: true, encoding: "utf8" })
  .map((file) => file.replaceAll("\\", "/"))
  .filter((file) => /(?<!\.d)\.ts$/.test(file));

const imports = files.flatMap((file) =>
  [
    ...readFileSync(`src/${file}`, "utf8").matchAll(/\b(?:from |import[ (]|require\(|getBuiltinModule\()"([^"]+)"/g),
  ].map(([, name]) => ({ file, target: name.startsWith(".") ? posix.join(posix.dirname(file), name) : name })),
);

test("each source file belongs to a ring", () => {
  expect(files.filter((file) => ringOf(file) < 0)).toEqual([]);
});

test("imports point inward", () => {
  expect(imports.length).toBeGreaterThan(0);
  expect(imports.filter(({ file, target }) => ringOf(target) > ringOf(file))).toEqual([]);
});

test("the core imports no module that does I/O", () => {
  const builtIns = imports.filter(({ file, target }) => ringOf(file) === 0 && target.startsWith("node:"));
  expect(builtIns.filter(({ target }) => !PURE_BUILT_INS.includes(target))).toEqual([]);
});

test("outside the core, only the gate asks it for a verdict", () => {
  const asking = imports.filter(({ target }) => /^core\/(decide|call|judge)\.ts$/.test(target));
  expect(new Set(asking.map(({ file }) => file.split("/")[0]))).toEqual(new Set(["core", "gate"]));
});
