// How many ordinary commands the coding preset passes with no prompt.
//
//   node bench/shell-corpus.mjs [--misses] [--fresh] [FOLDER…]
//
// Commands come from the `scripts` of each package.json and the shell blocks of each README or CONTRIBUTING file under
// the folders (default: node_modules). They are only decided on, never run. The preset is tuned on these, and `--misses`
// lists where it disagrees with the rule below. `--fresh` also downloads and measures packages that it was not tuned on.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { buildSync } from "esbuild";

/** Each of these ships its dependencies inside its own archive. Whoever tunes on their commands must pick others. */
const FRESH = ["npm@6.14.18", "npm@11.19.1", "nyc@13.3.0", "tap@16.3.10"];

/** The rule for "leaves the project". It reads the text alone, and knows nothing of Remit's verdict. */
const LEAVES = [
  /\b(curl|wget|ssh|scp|rsync|sudo|docker|brew|apt(-get)?|gh|open|dlx|codecov|coveralls|gh-pages|airtap|zuul)\b/,
  /\b(publish|deploy|release|release-it|np|semantic-release|changeset|login|upload|audit|outdated|ncu)\b/,
  /\b(npm|pnpm|yarn|bun|deno|pip3?|uv|cargo|go|gem|conda|jspm|bower|jsr)\s+(i|ci|install|add|get|update|upgrade|link|create|init|sync|global|remove|uninstall)\b/,
  /^yarn$|\bgit\s+(clone|push|pull|fetch|submodule)\b|\w:\/\/|\bnpx\s+(-y|--yes|\S+@)/,
  /(^|[\s="'])(\.\.(\/|\s|$)|~|\/(?!dev\/null)\w)|\$HOME|\.env\b|TOKEN|SECRET|_KEY/,
];

/** Templates, output and code that a README shows in a shell block. */
const NO_COMMAND = /<[\w -]+>|\[[\w .-]+\]|\.\.\.(\s|$)|^[^a-zA-Z.]|^\S+:(\s|$)|^[A-Z][a-z]+ |[^ -~]/;

function* filesUnder(folder) {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) yield* filesUnder(join(folder, entry.name));
    else if (entry.isFile()) yield join(folder, entry.name);
  }
}

function commandsIn(file) {
  if (basename(file) === "package.json")
    return scriptsIn(readFileSync(file, "utf8")).map((text) => ({ kind: "scripts", text }));
  if (!/^(readme|contributing)\.md$/i.test(basename(file))) return [];
  return [...readFileSync(file, "utf8").matchAll(/^```(?:sh|bash|shell|console)\n(.*?)^```/gms)].flatMap(
    ([, block]) => {
      const lines = block.replaceAll("\\\n", " ").split("\n");
      const prompted = lines.filter((line) => line.startsWith("$ ")).map((line) => line.slice(2));
      return (prompted.length > 0 ? prompted : lines)
        .filter((text) => text && !NO_COMMAND.test(text))
        .map((text) => ({ kind: "READMEs", text }));
    },
  );
}

function scriptsIn(json) {
  try {
    return Object.entries(JSON.parse(json).scripts ?? {}).flatMap(([name, text]) =>
      /^\w/.test(name) && text.trim() ? text : [],
    );
  } catch {
    return [];
  }
}

/** Decides through the built command, with a policy that holds the preset's lists. */
async function decide(commands) {
  const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
  const project = realpathSync(mkdtempSync(join(tmpdir(), "remit-corpus-")));
  const remit = (args, input) =>
    execFileSync(process.execPath, [inRepository("dist/remit.cjs"), ...args], {
      cwd: project,
      input,
      encoding: "utf8",
      maxBuffer: 2 ** 28,
    });
  try {
    const { outputFiles } = buildSync({
      entryPoints: [inRepository("src/policy/presets/coding-shell.ts")],
      format: "esm",
      write: false,
    });
    const { except, spare, ...lists } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
    const scope = { command: { shell: { ...lists, paths: { under: ["."], except, spare } }, else: "needs_approval" } };
    const policy = {
      version: 1,
      classes: { routine: { decision: "allow" } },
      approval: { by: "host" },
      tools: { bash: { class: "routine", schema: { type: "object", properties: { command: {} } }, scope } },
      grants: [{ to: "anyone", tools: ["bash"] }],
    };
    writeFileSync(join(project, "policy.json"), JSON.stringify(policy));
    const requests = commands.map(({ text }) =>
      JSON.stringify({ tool: "bash", arguments: { command: text }, cwd: project }),
    );
    return remit(["decide"], requests.join("\n"))
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  } finally {
    rmSync(project, { recursive: true });
  }
}

const commandsUnder = (folders) =>
  folders
    .flatMap((folder) => [...filesUnder(folder)])
    .flatMap((file) => commandsIn(file).map((command) => ({ ...command, owner: basename(dirname(file)) })));

/** The archives are unpacked and read. Nothing in them is installed or run. */
function commandsInPackages(specs) {
  const cwd = mkdtempSync(join(tmpdir(), "remit-packages-"));
  try {
    for (const spec of specs) {
      const archive = execFileSync("npm", ["pack", "--ignore-scripts", "--loglevel=error", spec], {
        cwd,
        encoding: "utf8",
      });
      mkdirSync(join(cwd, spec));
      execFileSync("tar", ["-xzf", archive.trim(), "-C", spec, "--strip-components=1"], { cwd });
    }
    return commandsUnder([cwd]);
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** Each text once. A README often shows a program that is only its own example, so one that no other runs is left out. */
function ordinary(commands) {
  const programOf = (text) => text.replace(/^(\w+=\S*\s+)+/, "").split(/\s/)[0];
  const users = new Map();
  for (const { text, owner } of commands)
    users.set(programOf(text), (users.get(programOf(text)) ?? new Set()).add(owner));
  const kept = commands.filter(({ kind, text }) => kind === "scripts" || users.get(programOf(text)).size > 1);
  return [...new Map(kept.map((command) => [command.text, command])).values()];
}

function share(some) {
  const passed = some.filter(({ decision }) => decision === "allow").length;
  return `${passed}/${some.length} (${((100 * passed) / some.length).toFixed(1)}%)`;
}

async function report(title, found) {
  const commands = ordinary(found);
  const decisions = await decide(commands);
  const judged = commands.map((command, at) => ({
    ...command,
    ...decisions[at],
    inside: !LEAVES.some((rule) => rule.test(command.text)),
  }));
  console.log(`${title}: ${new Set(found.map(({ owner }) => owner)).size} packages`);
  console.table(
    ["scripts", "READMEs", "both"].map((source) => {
      const some = judged.filter(({ kind }) => source === "both" || kind === source);
      return {
        source,
        all: share(some),
        "inside the project": share(some.filter(({ inside }) => inside)),
        "leaving it": share(some.filter(({ inside }) => !inside)),
      };
    }),
  );
  return judged;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { misses: { type: "boolean" }, fresh: { type: "boolean" } },
});
const tunedOn = commandsUnder(positionals.length > 0 ? positionals : ["node_modules"]);
for (const { inside, decision, text, reason } of await report("Tuned on", tunedOn))
  if (values.misses && inside !== (decision === "allow"))
    console.log(`${decision}\t${JSON.stringify(text)}\t${reason}`);
if (values.fresh) {
  const owners = new Set(tunedOn.map(({ owner }) => owner));
  const texts = new Set(tunedOn.map(({ text }) => text));
  const unseen = commandsInPackages(FRESH).filter(({ owner, text }) => !owners.has(owner) && !texts.has(text));
  await report("Fresh", unseen);
}
