import { generateKeyPairSync } from "node:crypto";
import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { publicKeyOf } from "../core/approval/token.ts";
import { type PathBounds, pathBounds } from "../core/scopes/path-bounds.ts";
import { resolveLinks } from "../core/scopes/resolve-links.ts";
import { quote, visible } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import { writeKeyFile } from "../gate/key-file.ts";
import { realDisk } from "../gate/real-disk.ts";
import { withKey } from "../policy/enrol.ts";
import { type LoadedPolicy, loadPolicy } from "../policy/load.ts";
import { pathSpecs } from "../policy/path-specs.ts";
import { saveTextFile } from "../policy/text-file.ts";
import { examples, policyFile, repeated, type SharedOptions } from "./options.ts";
import { print, printJson } from "./output.ts";

interface Options extends SharedOptions {
  readonly out?: string;
  readonly public?: string;
  readonly group?: string[];
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .description("make an approver's key, and add its public half to the policy")
    .argument("[name]", "the approver. Without a name the key is not enrolled, and can sign permits")
    .option("--out <file>", "where to write the private key")
    .addOption(new Option("--public <key>", "enrol a public key that was made elsewhere").conflicts("out"))
    .option("--group <name>", "also add the approver to this group", repeated(String))
    .option("--json", "print the result as JSON")
    .addHelpText(
      "after",
      examples(
        "remit keygen operator --out ~/.remit/operator.key",
        "remit keygen ana --group oncall --public ed25519:…",
      ),
    )
    .action(run);
}

function run(name: string | undefined, options: Options): void {
  const { out, group = [] } = options;
  if (out === undefined && (options.public === undefined || name === undefined)) {
    throw new UserError("Say where to write the key with --out FILE, or give a name and --public KEY.");
  }
  const { privateKey } = generateKeyPairSync("ed25519");
  const key = options.public ?? publicKeyOf(privateKey);
  const file = policyFile(options);
  const loaded = name === undefined ? loadPolicy(file) : withKey(file, name, key, group);
  if (out !== undefined) {
    refuseReachable(loaded, resolve(out));
    writeKeyFile(out, privateKey);
  }
  try {
    if (name !== undefined) saveTextFile(loaded.file, loaded.text);
  } catch (error) {
    if (out !== undefined) rmSync(out);
    throw error;
  }
  if (options.json) {
    printJson({ approver: name, publicKey: key, keyFile: out });
    return;
  }
  if (out !== undefined) print(visible(`Wrote the private key to ${out}. Keep it where no agent can read it.`));
  print(visible(name === undefined ? `Its public key is ${key}` : `Added ${key} to ${quote(name)} in ${file}.`));
  if ("isNewName" in loaded && loaded.isNewName) {
    print("That name is new, so actions that wait must be asked for again.");
    if (group.length === 0) print('It is in no group (--group), and can answer only where a "by" lists it.');
  }
}

/** An agent that can read an approver's key can approve for itself. */
function refuseReachable({ document, folder }: LoadedPolicy, path: string): void {
  const context = { disk: realDisk, ownFiles: [] };

  const spellings = [path, resolveLinks(realDisk, path)];
  for (const { tool, spec } of pathSpecs(document)) {
    // As written too, since the key's folder may be a root that does not exist yet.
    const readings = [pathBounds(spec, folder), pathBounds({ ...spec, resolve: false }, folder)];
    const admits = (bounds: PathBounds) =>
      spellings.some((each) => bounds.check(each, undefined, context) === undefined);
    if (readings.some(admits)) {
      throw new UserError(visible(`The scope of tool ${quote(tool)} reaches ${path}. Put the key outside every root.`));
    }
  }
}
