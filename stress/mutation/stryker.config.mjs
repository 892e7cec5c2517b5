import { GROUPS } from "./groups.mjs";

const name = process.env.MUTATION_GROUP;
const { files, tests, skip, cases = [] } = GROUPS[name];

export default {
  mutate: files.map((glob) => glob.replace(/^!?/, "$&src/core/")),
  // Nearly all of these only change the wording of a reason.
  mutator: { excludedMutations: ["StringLiteral"] },
  plugins: [`${import.meta.dirname}/runner.mjs`],
  testRunner: "bundled",
  bundled: { tests: cases.length > 0 ? [...tests, "stress/mutation/fixtures.ts"] : tests, skip, cases },
  concurrency: 1,
  timeoutMS: 20_000,
  disableTypeChecks: false,
  tsconfigFile: "none",
  ignorePatterns: ["dist", ".cache", "docs"],
  tempDirName: `.cache/mutation/${name}`,
  reporters: ["json", "html", "progress-append-only"],
  warnings: { slow: false },
  jsonReporter: { fileName: `.cache/mutation/${name}.json` },
  htmlReporter: { fileName: `.cache/mutation/${name}.html` },
};
