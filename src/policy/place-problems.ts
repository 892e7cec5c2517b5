import type { Node } from "jsonc-parser";
import { type PlacedProblem, parseTree } from "./jsonc.ts";
import type { Problem } from "./problem.ts";

/** Finds each problem's place in the text. One about a missing key points at the nearest thing that is there. */
export function placeProblems<P extends Problem>(text: string, problems: readonly P[]): (P & PlacedProblem)[] {
  if (problems.length === 0) return [];
  const { tree } = parseTree(text);
  const childOf = childFinder();
  return problems.map((problem) => {
    let node = tree;
    let isExact = true;
    for (const part of problem.place) {
      const child: Node | undefined = isExact && node ? childOf(node, part) : undefined;
      isExact = child !== undefined;
      node = child ?? node;
    }
    const key = node?.parent?.type === "property" ? node.parent.children?.[0] : undefined;
    const { offset = 0, length = 1 } = (problem.atKey || !isExact ? key : undefined) ?? node ?? {};
    const skipped = isExact && problem.offset !== undefined ? writtenLength(text, offset + 1, problem.offset) + 1 : 0;
    return { ...problem, start: offset + skipped, length: Math.max(1, length - skipped - Number(skipped > 0)) };
  });
}

/** Indexes each object's keys once, since a policy may have thousands of tools and a problem in each. */
function childFinder(): (node: Node, part: string | number) => Node | undefined {
  const indexes = new Map<Node, Map<unknown, Node | undefined>>();
  return (node, part) => {
    if (node.type === "array") return node.children?.[Number(part)];
    const index =
      indexes.get(node) ?? new Map(node.children?.map(({ children }) => [children?.[0]?.value, children?.[1]]));
    indexes.set(node, index);
    return index.get(part);
  };
}

/** How long the first `characters` of a JSON string are as written, with their escapes. */
function writtenLength(text: string, start: number, characters: number): number {
  let end = start;
  for (let count = 0; count < characters; count++) end += text[end] !== "\\" ? 1 : text[end + 1] === "u" ? 6 : 2;
  return end - start;
}
