import type { PolicyDocument, ToolDocument } from "./shape.ts";

export function classOf({ classes }: PolicyDocument, tool: ToolDocument) {
  return Object.hasOwn(classes, tool.class) ? classes[tool.class] : undefined;
}

/** Unless the policy says that a tool only reads, it is taken to change something. */
export function mutates(document: PolicyDocument, tool: ToolDocument): boolean {
  return tool.outcome !== undefined || (classOf(document, tool)?.mutates ?? tool.class !== "read");
}
