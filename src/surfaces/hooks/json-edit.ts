// jsonc-parser's own `modify` lays out the neighbouring lines anew and drops comments beside what it removes.
import type { JSONPath, Node } from "jsonc-parser";
import type { Json } from "../../core/json.ts";
import { oncePer } from "../../core/once.ts";
import { loadJsonc } from "../../policy/jsonc.ts";

const endOf = (node: Node) => node.offset + node.length;
const splice = (text: string, start: number, end: number, added = "") => text.slice(0, start) + added + text.slice(end);

/** Adds a last element to a list, or a last member to an object, in the file's own indentation and line ends. */
export function appendAt(text: string, path: JSONPath, value: Json, key?: string): string {
  const parent = nodesIn(text)(path);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  const outer = lineEnd + unit.repeat(path.length);
  const item = `\n${key === undefined ? "" : `"${key}": `}${JSON.stringify(value, null, unit)}`;
  const lines = item.replaceAll("\n", outer + unit);

  const close = endOf(parent) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const last = parent.children?.at(-1);
  if (last === undefined) return splice(text, at, at, at === close ? lines + outer : lines);
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${lines},`);
  return splice(splice(text, at, at, lines), endOf(last), endOf(last), ",");
}

/** Undoes `appendAt` for each of some elements and members, none of which holds another. */
export function removeAll(text: string, nodes: readonly Node[]): string {
  const gone = new Set(nodes.map(withKey));
  const lists = [...new Set([...gone].map(({ parent }) => parent?.children ?? []))];
  // A list that had no trailing comma must not get one.
  const newLasts = lists.flatMap((list) =>
    commaAfter(text, list.at(-1) as Node) === undefined ? (list.findLast((node) => !gone.has(node)) ?? []) : [],
  );
  const commas = [...gone, ...newLasts].flatMap((node) => commaAfter(text, node) ?? []);
  const cuts = [...gone, ...commas.map((offset) => ({ offset, length: 1 }))].sort((a, b) => a.offset - b.offset);
  // The text between the runs of removed nodes.
  const pieces: string[] = [];
  let [piece, at] = ["", 0];
  for (const cut of cuts) {
    piece += text.slice(at, cut.offset);
    at = cut.offset + cut.length;
    if (!("type" in cut)) continue;
    if (piece.trim() !== "") pieces.push(piece);
    piece = "";
  }
  pieces.push(piece + text.slice(at));
  return pieces.map((before, index) => joinedTo(before, pieces[index + 1])).join("");
}

/** Drops the space that led up to a removed node, unless its line end is what ends a comment. */
function joinedTo(before: string, after: string | undefined): string {
  if (after === undefined) return before;
  const mayJoin = /^\r?\n/.test(after) || !before.trimEnd().split("\n").at(-1)?.includes("//");
  return mayJoin ? before.trimEnd() : before;
}

export function holdsComment(text: string, node: Node): boolean {
  const own = text.slice(withKey(node).offset, endOf(node));
  return loadJsonc().stripComments(own) !== own;
}

/** Parses once, and finds the values at any number of paths. */
export function nodesIn(text: string): (path: JSONPath) => Node {
  const root = loadJsonc().parseTree(text, [], { allowTrailingComma: true }) as Node;
  const membersOf = oncePer(
    ({ children = [] }: Node) => new Map(children.map(({ children: [key, value] = [] }) => [key?.value, value])),
  );
  const childOf = (node: Node, key: string | number) =>
    (typeof key === "number" ? node.children?.[key] : membersOf(node).get(key)) as Node;
  return (path) => path.reduce(childOf, root);
}

function withKey(node: Node): Node {
  return node.parent?.type === "property" ? node.parent : node;
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = loadJsonc().createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}
