import { readdirSync } from "node:fs";

export default {
  mutate: [
    "src/core/{access,arguments,call,judge,decide,run,closed-runs,run-ops}.ts",
    "src/core/{approval,budget}/*.ts",
    "src/core/scopes/{all,combine,in}.ts",
    "src/core/result/fence.ts",
  ],
  // Nearly all of these only change the wording of a reason.
  mutator: { excludedMutations: ["StringLiteral"] },
  plugins: [`${import.meta.dirname}/runner.mjs`],
  testRunner: "bundled",
  bundledTests: [
    ...readdirSync("test/core").flatMap((name) => (name.endsWith(".test.ts") ? `test/core/${name}` : [])),
    "test/flow/origins.test.ts",
    "test/library/results.test.ts",
    "stress/mutation/fixtures.ts",
  ],
  concurrency: 1,
  timeoutMS: 20_000,
  disableTypeChecks: false,
  tsconfigFile: "none",
  ignorePatterns: ["dist", ".cache", "docs"],
  tempDirName: ".cache/mutants",
  reporters: ["json", "html", "progress-append-only"],
  jsonReporter: { fileName: ".cache/mutation.json" },
  htmlReporter: { fileName: ".cache/mutation.html" },
};
