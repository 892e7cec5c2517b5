import { scopesIn } from "./scope-kinds.ts";
import type { PathSpec } from "./scope-shape.ts";
import type { PolicyDocument } from "./shape.ts";

/** Every part of the policy that lets a tool reach files, with the tool's name. */
export function pathSpecs({ tools }: PolicyDocument): { tool: string; spec: PathSpec }[] {
  return Object.entries(tools).flatMap(([tool, { scope = {} }]) =>
    Object.values(scope)
      .flatMap(scopesIn)
      .flatMap(({ path, shell }) => [path, shell?.paths])
      .flatMap((spec) => (spec ? { tool, spec } : [])),
  );
}
