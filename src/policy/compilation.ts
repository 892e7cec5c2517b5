import { compileExpression } from "./cel/compile.ts";
import type { Links } from "./link.ts";
import type { ToolSchema } from "./schema/arguments.ts";
import type { PolicyDocument } from "./shape.ts";

/** What the parts of one valid policy share while they are compiled. */
export class Compilation {
  /** Set by any part whose verdict depends on what happened earlier in the run. */
  readsRun = false;
  /** The kinds that `from` scopes name. */
  readonly originKinds = new Set<string>();
  readonly #parts = new Map<string, unknown>();

  constructor(
    readonly document: PolicyDocument,
    /** Where relative roots start. */
    readonly folder: string,
    readonly schemaOf: (tool: string) => ToolSchema,
    readonly links: Links,
  ) {}

  /** Makes one part for all that are described alike. Then even thousands of tools fit the processor's cache. */
  share<Part>(kind: string, description: unknown, make: () => Part): Part {
    const key = kind + JSON.stringify(description);
    if (!this.#parts.has(key)) this.#parts.set(key, make());
    return this.#parts.get(key) as Part;
  }

  expression(...use: Parameters<typeof compileExpression>) {
    const compiled = compileExpression(...use);
    if ("problem" in compiled) throw new Error(compiled.problem.message);
    if (compiled.references.some(({ root, path }) => root === "run" && path[0] !== "id")) this.readsRun = true;
    return compiled;
  }
}
