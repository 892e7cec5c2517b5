import { messageOf, visible } from "../../../core/text.ts";

export type Child = Node | string | false | undefined;
type Tags = HTMLElementTagNameMap;

/** Every string that reaches the page goes through here, and becomes a text node with nothing hidden in it. */
function nodesOf(children: readonly Child[]): (Node | string)[] {
  return children.flatMap<Node | string>((child) => (typeof child === "string" ? visible(child) : child || []));
}

/** `el("p.note", { hidden: true }, "text")`: a tag with its classes, its properties and its children. */
export function el<Tag extends keyof Tags>(
  name: Tag | `${Tag}.${string}`,
  properties: Partial<Tags[Tag]> = {},
  ...children: Child[]
): Tags[Tag] {
  const [tag, ...classes] = name.split(".");
  const element = Object.assign(document.createElement(tag as Tag), properties);
  element.classList.add(...classes);
  return fill(element, children);
}

export function fill<Parent extends Element>(parent: Parent, children: readonly Child[]): Parent {
  parent.replaceChildren();
  for (const node of nodesOf(children)) parent.append(node);
  return parent;
}

/** Leaves the same text alone, so that a screen reader does not repeat it and a selection survives. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== visible(text)) fill(element, [text]);
}

export function part(selector: string): HTMLElement {
  return document.querySelector(selector) as HTMLElement;
}

export function searchBox(label: string, oninput: () => void): HTMLInputElement {
  return el("input", { type: "search", placeholder: label, ariaLabel: label, maxLength: 200, oninput });
}

export function showFailure(place: Element): (error: unknown) => void {
  return (error) => setText(place, messageOf(error));
}
