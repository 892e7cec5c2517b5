// jsonc-parser's own `modify` lays out the neighbouring lines anew and drops comments beside what it removes.
import type { JSONPath, Node } from "jsonc-parser";
import type { Json } from "../../core/json.ts";
import { loadJsonc } from "../../policy/jsonc.ts";

const endOf = (node: Node) => node.offset + node.length;
const splice = (text: string, start: number, end: number, added = "") => text.slice(0, start) + added + text.slice(end);

/** Adds a last element to a list, or a last member to an object, in the file's own indentation and line ends. */
export function appendAt(text: string, path: JSONPath, value: Json, key?: string): string {
  const parent = nodeAt(text, path);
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

/** Undoes `appendAt`. */
export function removeAt(text: string, path: JSONPath): string {
  const found = nodeAt(text, path);
  const node = found.parent?.type === "property" ? found.parent : found;
  const ownComma = commaAfter(text, node);
  const previous = node.parent?.children?.findLast(({ offset }) => offset < node.offset);
  const comma = ownComma ?? (previous && commaAfter(text, previous));
  const withoutComma = comma === undefined ? text : splice(text, comma, comma + 1);
  const shift = comma !== undefined && comma < node.offset ? 1 : 0;
  const before = withoutComma.slice(0, node.offset - shift);
  const after = withoutComma.slice(endOf(node) - shift);
  // The line end before it may be what ends a comment.
  const mayJoin = /^\r?\n/.test(after) || !before.trimEnd().split("\n").at(-1)?.includes("//");
  return (mayJoin ? before.trimEnd() : before) + after;
}

export function holdsComment(text: string, path: JSONPath): boolean {
  const node = nodeAt(text, path);
  const own = text.slice(node.offset, endOf(node));
  return loadJsonc().stripComments(own) !== own;
}

function nodeAt(text: string, path: JSONPath): Node {
  const { parseTree, findNodeAtLocation } = loadJsonc();
  return findNodeAtLocation(parseTree(text, [], { allowTrailingComma: true }) as Node, path) as Node;
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = loadJsonc().createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}
