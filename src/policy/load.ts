import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { deepFreeze, type Json, memberAt } from "../core/json.ts";
import type { Policy } from "../core/policy.ts";
import { Compilation } from "./compilation.ts";
import { compilePolicy } from "./compile.ts";
import { followingKeys } from "./current-keys.ts";
import { refuseProblems } from "./diagnostics.ts";
import { parseJsonc } from "./jsonc.ts";
import { type Links, linkSources } from "./link.ts";
import type { ToolSchema } from "./schema/arguments.ts";
import type { PolicyDocument } from "./shape.ts";
import { readTextFile } from "./text-file.ts";
import { policyProblems } from "./validate/document.ts";

export interface LoadedPolicy {
  /** As the user named it. */
  readonly file: string;
  /** Where relative paths start. */
  readonly folder: string;
  readonly text: string;
  /** What the file says, checked and frozen. */
  readonly document: PolicyDocument;
  readonly policy: Policy;
  readonly links: Links;
  schemaOf(tool: string): ToolSchema;
}

/** Throws a `PolicyError` with every problem at once, or a `UserError` if the file cannot be read. */
export function loadPolicy(file: string): LoadedPolicy {
  const loaded = policyFromText(readTextFile(file, "policy"), file);
  // A pipe cannot be read twice.
  if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) return loaded;
  const approversNow = followingKeys(resolve(file), loaded.text, loaded.policy.approvers);
  return { ...loaded, policy: Object.freeze({ ...loaded.policy, approversNow }) };
}

/**
 * `file` is where the text lives or would live: messages name it, and relative roots start at its folder. The lock is
 * looked for beside `lockBeside`.
 */
export function policyFromText(text: string, file: string, lockBeside = file): LoadedPolicy {
  const { value, problems } = parseJsonc(text);
  const path = resolve(file);
  const folder = dirname(path);
  const links = linkSources(value, resolve(lockBeside));
  const schemaOf = (tool: string): ToolSchema => {
    const own = memberAt(value, ["tools", tool, "schema"]) as ToolSchema;
    if (own !== undefined || memberAt(value, ["tools", tool, "source"]) === undefined) return own;
    // A tool without a route is a load error already, and its pins and scopes should not add more.
    return links.routes.get(tool)?.schema ?? true;
  };
  refuseProblems(
    file,
    text,
    problems,
    value === undefined ? [] : [...policyProblems(value, schemaOf), ...links.problems],
  );
  const document = deepFreeze(value as Json) as unknown as PolicyDocument;
  const policy = compilePolicy(new Compilation(document, folder, schemaOf, links), [path, ...links.files]);
  return { file, folder, text, document, policy, links, schemaOf };
}
