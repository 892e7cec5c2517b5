import { readdirSync } from "node:fs";

const CORE_TESTS = readdirSync("test/core").flatMap((name) => (name.endsWith(".test.ts") ? `test/core/${name}` : []));
const ALL_CASES = ["approvals", "budgets", "callers", "flow", "host-confirmed", "results", "scopes"];
// Not the differential test: it would hand Bash whatever a mutant allows.
const SHELL_TESTS = ["lines", "scope", "disk", "preset", "expansions"].map((name) => `test/shell/${name}.test.ts`);
const TABLES = "shell/programs/{files,git,text,toolchains,wrappers}.ts";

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
    tests: [...CORE_TESTS, "test/flow/origins.test.ts", "test/library/results.test.ts"],
    cases: ALL_CASES,
  },
  paths: {
    files: ["scopes/{path,path-bounds,path-text,resolve-links,glob,host-settings}.ts"],
    tests: ["scopes/path", "shell/spare", "shell/disk", "limits/fuzz-findings"].map((name) => `test/${name}.test.ts`),
  },
  addresses: {
    files: ["scopes/{url,host-name,email}.ts"],
    tests: ["test/scopes/addresses.test.ts"],
  },
  flow: {
    files: ["flow/*.ts", "scopes/{links,from}.ts"],
    tests: ["test/flow/find-links.test.ts", "test/flow/origins.test.ts"],
    cases: ["flow"],
  },
  results: {
    files: ["result/{outcome,path,report}.ts", "{allowed-calls,permit}.ts"],
    tests: ["results", "guard", "permits"].map((name) => `test/library/${name}.test.ts`),
    // These need the built command or a false clock, or only wait.
    skip: "from the pipe|a permit expires|after a restart|waiting for an approval",
    cases: ["results", "flow", "budgets"],
  },
  "shell-syntax": { files: ["shell/syntax/*.ts"], tests: SHELL_TESTS },
  "shell-commands": { files: ["shell/commands/*.ts", "shell/programs/table.ts"], tests: SHELL_TESTS },
  "shell-files": { files: ["shell/files/*.ts"], tests: SHELL_TESTS },
  "shell-rules": { files: ["shell/*.ts", "scopes/shell.ts"], tests: SHELL_TESTS },
  "shell-tables": { files: [TABLES], tests: SHELL_TESTS },
};

const taken = Object.values(NAMED).flatMap(({ files }) => files);

export const GROUPS = {
  ...NAMED,
  rest: {
    files: ["**/*.ts", ...taken.map((glob) => `!${glob}`)],
    tests: [...CORE_TESTS, "test/wire/json.test.ts", "test/wire/request.test.ts"],
    cases: ALL_CASES,
  },
};
