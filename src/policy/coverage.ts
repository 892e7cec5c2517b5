import { addTo } from "../core/lists.ts";
import type { PolicyDocument } from "./shape.ts";

export interface Coverage {
  readonly tools?: readonly string[] | undefined;
  readonly classes?: readonly string[] | undefined;
  readonly sources?: readonly string[] | undefined;
}

/** Finds the tools that a grant, rule or budget names: directly, by class or by source. Undefined if it names none. */
export function toolFinder({ tools }: PolicyDocument): (coverage: Coverage) => string[] | undefined {
  const byClass = new Map<string, string[]>();
  const bySource = new Map<string, string[]>();
  for (const [name, tool] of Object.entries(tools)) {
    addTo(byClass, tool.class, name);
    if (tool.source !== undefined) addTo(bySource, tool.source, name);
  }
  return ({ tools: named, classes, sources }) => {
    if (named === undefined && classes === undefined && sources === undefined) return undefined;
    const found = [
      ...(named?.filter((name) => Object.hasOwn(tools, name)) ?? []),
      ...(classes?.flatMap((name) => byClass.get(name) ?? []) ?? []),
      ...(sources?.flatMap((name) => bySource.get(name) ?? []) ?? []),
    ];
    return [...new Set(found)];
  };
}
