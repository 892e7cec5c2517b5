import { readdirSync } from "node:fs";

const testFiles = (...names) => names.map((name) => `test/${name}.test.ts`);
const CORE_TESTS = readdirSync("test/core").flatMap((name) => (name.endsWith(".test.ts") ? `test/core/${name}` : []));
const ALL_CASES = ["approvals", "budgets", "callers", "flow", "host-confirmed", "results", "scopes"];
// Not the differential test: it would hand Bash whatever a mutant allows.
const SHELL_TESTS = testFiles(
  "shell/lines",
  "shell/scope",
  "shell/disk",
  "shell/preset",
  "shell/expansions",
  "shell/roles",
  "shell/programs",
  "shell/near-misses",
  "shell/misread",
);

/**
 * `files` are globs under `src/core`. Their mutants meet only the group's `tests`, less those whose names match `skip`,
 * and its `cases`, which are folders of `fixtures`.
 */
const NAMED = {
  decide: {
    files: [
      "{access,arguments,call,judge,decide,run,closed-runs,run-ops}.ts",
      "{approval,budget}/*.ts",
      "scopes/{all,combine,in}.ts",
      "result/fence.ts",
    ],
    tests: [...CORE_TESTS, ...testFiles("flow/origins", "library/results")],
    cases: ALL_CASES,
  },
  paths: {
    files: ["scopes/{path,path-bounds,path-text,resolve-links,glob,host-settings}.ts"],
    tests: testFiles("scopes/path", "shell/spare", "shell/disk", "limits/fuzz-findings"),
  },
  addresses: {
    files: ["scopes/{url,host-name,email}.ts"],
    tests: testFiles("scopes/addresses"),
  },
  flow: {
    files: ["flow/*.ts", "scopes/{links,from}.ts"],
    tests: testFiles("flow/find-links", "flow/origins"),
    cases: ["flow"],
  },
  results: {
    files: ["result/{outcome,path,report}.ts", "{allowed-calls,permit}.ts"],
    tests: testFiles("core/results", "core/budgets", "library/results", "library/guard", "library/permits"),
    // These need the built command or a false clock, or only wait.
    skip: "from the pipe|a permit expires|after a restart|waiting for an approval",
    cases: ["results", "flow", "budgets"],
  },
  "shell-syntax": { files: ["shell/syntax/*.ts"], tests: SHELL_TESTS },
  "shell-commands": { files: ["shell/commands/!(staging).ts", "shell/programs/table.ts"], tests: SHELL_TESTS },
  // Apart, since its tests start Git and are slow.
  "shell-staging": {
    files: ["shell/commands/staging.ts"],
    tests: testFiles("shell/staging", "shell/programs", "shell/near-misses", "shell/preset"),
    skip: "through the built command",
  },
  "shell-files": { files: ["shell/files/*.ts"], tests: SHELL_TESTS },
  "shell-rules": { files: ["shell/*.ts", "scopes/shell.ts"], tests: SHELL_TESTS },
  "shell-tables": { files: ["shell/programs/{files,git,javascript,text,toolchains,wrappers}.ts"], tests: SHELL_TESTS },
};

const taken = Object.values(NAMED).flatMap(({ files }) => files);

export const GROUPS = {
  ...NAMED,
  rest: {
    files: ["**/*.ts", ...taken.map((glob) => `!${glob}`)],
    tests: [...CORE_TESTS, ...testFiles("wire/json", "wire/request")],
    cases: ALL_CASES,
  },
};
