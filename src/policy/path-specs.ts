import type { PathSpec, ScopeKinds } from "./scope-shape.ts";
import type { PolicyDocument } from "./shape.ts";

/** Every part of the policy that lets a tool reach files, with the tool's name. */
export function pathSpecs({ tools }: PolicyDocument): { tool: string; spec: PathSpec }[] {
  return Object.entries(tools).flatMap(([tool, { scope = {} }]) =>
    Object.values(scope)
      .flatMap(specsIn)
      .map((spec) => ({ tool, spec })),
  );
}

function specsIn({ path, shell, links, anyOf = [] }: ScopeKinds): PathSpec[] {
  return [
    ...(path ? [path] : []),
    ...(shell?.paths ? [shell.paths] : []),
    ...(links ? [links, ...anyOf] : anyOf).flatMap(specsIn),
  ];
}
