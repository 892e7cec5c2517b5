import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { REMIT, ROOT, remit, scratchFolder } from "../support/cli.ts";
import { blocksIn, isWholePolicy, PAGES } from "./manual.ts";
import { NOT_RUN } from "./not-run.ts";

/** What a page takes for granted beyond `remit init`, what its reader types, and the commands that it shows failing. */
const PREMISES = {
  "README.md": { typed: "approve\n" },
  "docs/sources.md": { before: `echo '{"mcpServers":{"notes":{"command":"notes-server"}}}' > .mcp.json` },
  "docs/coding-agents.md": { before: "mkdir my-project" },
  "docs/results.md": { before: `cp -r "${ROOT}fixtures/results" fixtures` },
  "docs/eval.md": {
    before: `mkdir examples; cp -r "${ROOT}examples/eval" examples`,
    failing: [
      "remit eval after/only-approved.jsonl --expect expect",
      "remit eval after --baseline before --expect expect",
    ],
  },
  "docs/review.md": {
    before: `cp policy.json old.json; mkdir agent; cp policy.json agent
      git init -q; git add policy.json agent; git -c user.name=t -c user.email=t@localhost commit -qm policy
      git tag v1.2; git update-ref refs/remotes/origin/main HEAD`,
  },
};

/** A new block that could reach the network, or never end, fails the test instead of running. */
const UNSAFE = /\b(npm|npx|docker|podman|curl|wget|ssh|psql|sudo|systemctl|remit (serve|inbox))\b|:\/\/|DATABASE_URL/;

const bin = scratchFolder({
  remit: `#!/bin/sh\nexec "${process.execPath}" "${REMIT}" "$@"\n`,
  // For a policy's `npx -y PACKAGE`: the installed copy, with no download.
  npx: `#!/bin/sh\npackage=$2; shift 2\nexec "${process.execPath}" "${ROOT}node_modules/$package/dist/index.js" "$@"\n`,
});
for (const name of ["remit", "npx"]) chmodSync(join(bin, name), 0o755);

const shellBlocks = blocksIn("sh", "console");
const isListedAs = (block, [page, words]: string[]) => block.page === page && block.code.includes(words);
const toRun = shellBlocks.filter((block) => !NOT_RUN.some((entry) => isListedAs(block, entry)));
const hasPrograms = ["script", "git", "openssl"].every((program) => !spawnSync(program, ["--help"]).error);

/** A `console` block has commands after `$ `, and then what they print. */
function partsOf({ language, code }) {
  // `init` is for a folder that has no policy yet.
  if (code.startsWith("remit init")) return { commands: `rm policy.json\n${code}`, shown: [] };
  if (language === "sh") return { commands: code, shown: [] };
  const command = /^\$ (.*<<'END'\n[\s\S]*?^END\n|.*\n)/gm;
  const commands = [...code.matchAll(command)].map(([, text]) => text).join("");
  return { commands, shown: code.replace(command, "").trimEnd().split("\n") };
}

/** Runs a page's blocks in one shell, on a terminal. */
function follow(page: string, blocks) {
  const { before = "", typed } = PREMISES[page] ?? {};
  const ownPolicy = blocksIn("json", "jsonc").find((block) => block.page === page && isWholePolicy(block.code));
  const project = scratchFolder(ownPolicy && { "policy.json": ownPolicy.code });
  const script = [
    `set -o pipefail; trap 'echo "$BASH_COMMAND" >> ~/failed' ERR`,
    ownPolicy ? "" : "remit init",
    before,
    ...blocks.map((block, index) => `{\n${partsOf(block).commands}} > ~/output-${index}`),
    "exit 0",
  ];
  const home = scratchFolder({ "page.sh": script.join("\n"), failed: "" });
  const { status, stdout } = spawnSync(
    "script",
    ["-qec", `bash ~/page.sh ${typed ? "" : "< /dev/null"}`, "/dev/null"],
    {
      cwd: project,
      env: { HOME: home, PATH: bin + delimiter + process.env.PATH, NO_COLOR: "1" },
      input: typed,
      encoding: "utf8",
      timeout: 170_000,
    },
  );
  const read = (name: string) => readFileSync(join(home, name), "utf8").split("\n").slice(0, -1);
  return { status, terminal: stdout, failed: read("failed"), outputOf: (index: number) => read(`output-${index}`) };
}

const pattern = (line: string) => new RegExp(`^${line.replace(/[^\w\s…]/g, "\\$&").replaceAll("…", ".*")}$`);

for (const { page } of PAGES) {
  const blocks = toRun.filter((block) => block.page === page);
  if (blocks.length === 0) continue;
  test.skipIf(!hasPrograms)(
    `the commands of ${page} work (needs script, git and openssl)`,
    { timeout: 180_000 },
    () => {
      expect(
        blocks.filter(({ code }) => UNSAFE.test(code)),
        "These belong in not-run.ts",
      ).toEqual([]);
      const { status, terminal, failed, outputOf } = follow(page, blocks);
      expect({ status, failed }, terminal).toEqual({ status: 0, failed: PREMISES[page]?.failing ?? [] });
      for (const [index, block] of blocks.entries()) {
        const { shown } = partsOf(block);
        if (shown.length > 0)
          expect(outputOf(index)).toEqual(shown.map((line) => expect.stringMatching(pattern(line))));
        // Comments such as `# allow` promise decisions.
        const promised = block.code.match(/(?<= # )(allow|needs_approval|deny)\b/g);
        if (promised)
          expect(outputOf(index).flatMap((line) => /"decision":"(\w+)"/.exec(line)?.[1] ?? [])).toEqual(promised);
      }
    },
  );
}

test("each reason for not running a block still has its block", () => {
  expect(NOT_RUN.filter((entry) => !shellBlocks.some((block) => isListedAs(block, entry)))).toEqual([]);
});

test("the commands in prose, and in blocks that are not run, have only options that exist", {
  timeout: 180_000,
}, () => {
  const spans = PAGES.flatMap(({ prose }) => prose.match(/(?<=`)remit [^`]*/g) ?? []);
  const lines = shellBlocks.flatMap(({ code }) => code.replaceAll("\\\n", "").split("\n"));
  const usage =
    /(?<![\w/.-]|-t )remit ((?:audit (?:verify|head|prune)|hook (?:un)?install|state move|[a-z]+))\b([^|#;&]*)/;
  const optionsOf = new Map<string, string[]>();
  for (const text of [...spans, ...lines]) {
    const [, command, rest] = usage.exec(text) ?? [];
    if (command) optionsOf.set(command, [...(optionsOf.get(command) ?? []), ...(rest.match(/(?<= )--[\w-]+/g) ?? [])]);
  }
  const missing = [...optionsOf].flatMap(([command, options]) => {
    const { stdout } = remit([...command.split(" "), "--help"]);
    const words = stdout.split(/[\s,]+/);
    if (!stdout.startsWith(`Usage: remit ${command}`)) return [command];
    return options.filter((option) => !words.includes(option)).map((option) => `${command} ${option}`);
  });
  expect(optionsOf.size).toBeGreaterThan(15);
  expect(missing).toEqual([]);
});
