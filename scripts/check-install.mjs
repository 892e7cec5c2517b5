// Installs the last commit outside the checkout, packed and from its git URL, on this Node and on Node 26.
import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { pinnedNode } from "./build/node.mjs";
import { takeFirstSteps } from "./check/first-steps.mjs";
import { scratchFolder, step, succeed } from "./check/steps.mjs";

const clone = scratchFolder();
succeed(["git", "clone", "--quiet", ".", clone]);
succeed(["git", "checkout", "--quiet", "-B", "installed"], { cwd: clone });
succeed(["npm", "ci", "--ignore-scripts"], { cwd: clone });
const packed = scratchFolder();
succeed(["npm", "pack", "--pack-destination", packed], { cwd: clone });

const origins = {
  "a packed file": join(packed, readdirSync(packed)[0]),
  "a git URL": `git+${pathToFileURL(clone)}#installed`,
};
const USE_LIBRARY = `
  const gate = await createGate({ policy: { version: 1, classes: {}, tools: {} }, state: "state.db" });
  process.stdout.write((await gate.decide({ tool: "none" })).code);
  await gate.close();`;

for (const node of [process.execPath, pinnedNode().executable]) {
  const PATH = dirname(node) + delimiter + process.env.PATH;
  // With no compiler to call, an install that needs one fails.
  const env = { ...process.env, PATH, CC: "false", CXX: "false" };
  const version = succeed([node, "--version"]).stdout.trim();
  for (const [name, origin] of Object.entries(origins)) {
    await step(`${name} on Node ${version}`, () => {
      const cwd = scratchFolder();
      writeFileSync(join(cwd, "package.json"), "{}");
      succeed(["npm", "install", origin], { cwd, env });
      takeFirstSteps([join(cwd, "node_modules/.bin/remit")], { PATH });

      writeFileSync(join(cwd, "use.mjs"), `import { createGate } from "remit-gate"; ${USE_LIBRARY}`);
      writeFileSync(
        join(cwd, "use.cjs"),
        `const { createGate } = require("remit-gate"); (async () => {${USE_LIBRARY}})();`,
      );
      for (const file of ["use.mjs", "use.cjs"]) assert.equal(succeed([node, file], { cwd }).stdout, "unknown_tool");
    });
  }
}
