import type { Command } from "commander";
import { loadPolicy } from "../policy/load.ts";
import { diffPolicies } from "../review/diff/diff.ts";
import { formatDifference } from "../review/diff/report.ts";
import { loadVersion } from "../review/diff/revision.ts";
import { examples, policyFile, type SharedOptions } from "./options.ts";
import { colours, print, printJson } from "./output.ts";

interface Options extends SharedOptions {
  readonly json?: boolean;
  readonly strict?: boolean;
}

export function define(command: Command): void {
  command
    .description("fail if a new policy could allow or approve anything that the old one would not")
    .argument("<old>", "a file, REV:path, or a git revision of the policy")
    .argument("[new]", "the same (default: the policy)")
    .option("--strict", "also fail for side effects of tightening, such as a label that a refused call no longer sets")
    .option("--json", "print the changes as JSON")
    .addHelpText("after", examples("remit diff origin/main", "remit diff old/policy.json policy.json --json"))
    .action(run);
}

async function run(old: string, now: string | undefined, options: Options): Promise<void> {
  const file = policyFile(options);
  // In `diff HEAD agent/policy.json`, the revision is one of that file.
  const after = now === undefined ? loadPolicy(file) : loadVersion(now, file);
  const before = loadVersion(old, options.policy ?? after.policy.files[0] ?? file);
  const difference = await diffPolicies(before, after, options);
  if (difference.wider) process.exitCode = 1;
  if (options.json) printJson({ version: 1, ...difference });
  else print(formatDifference(difference, await colours()));
}
