import type { Overview, Summary } from "../protocol.ts";
import { el, searchBox, setText } from "./dom.ts";
import { linkTo } from "./place.ts";
import { callerView, timeLeft } from "./values.ts";

const PAGE = 50;

interface Row {
  readonly item: HTMLElement;
  readonly link: HTMLElement;
  readonly left: HTMLElement;
  readonly note: HTMLElement;
  readonly expires: string;
}

/** The list of what waits. A row only opens its action, so rows that shift under the pointer approve nothing. */
export class Queue {
  readonly element: HTMLElement;
  readonly #search: HTMLInputElement;
  readonly #list = el("ul.rows");
  readonly #remark = el("p.faint.remark", { role: "status" });
  readonly #more = el("button.quiet", { hidden: true }, "Show more");
  #rows = new Map<string, Row>();
  #limit = PAGE;

  constructor(refresh: () => void) {
    const show = (limit: number) => {
      this.#limit = limit;
      refresh();
    };
    this.#search = searchBox("Search what waits", () => show(PAGE));
    this.#more.onclick = () => show(this.#limit + PAGE);
    const parts = [this.#search, this.#list, this.#remark, this.#more];
    this.element = el("section.queue", { ariaLabel: "Waiting actions" }, ...parts);
  }

  get query(): { search: string; limit: number } {
    return { search: this.#search.value.trim(), limit: this.#limit };
  }

  /** Rows are kept from one update to the next, and with them the keyboard's place. */
  update(overview: Overview, open: string | undefined): void {
    const focused = document.activeElement;
    const rows = new Map<string, Row>();
    for (const action of overview.actions) {
      const row = this.#rows.get(action.id) ?? rowOf(action);
      row.link.ariaCurrent = action.id === open ? "true" : null;
      setText(row.note, noteOf(action, overview.approver.name));
      rows.set(action.id, row);
    }
    for (const [id, { item }] of this.#rows) if (!rows.has(id)) item.remove();
    for (const [index, { item }] of [...rows.values()].entries()) {
      const occupant = this.#list.children.item(index);
      if (occupant !== item) this.#list.insertBefore(item, occupant);
    }
    if (focused instanceof HTMLElement && this.#list.contains(focused)) focused.focus({ preventScroll: true });
    this.#rows = rows;
    this.#more.hidden = rows.size >= overview.matching;
    setText(this.#remark, remarkOf(overview, this.query.search));
  }

  tick(now: number): void {
    for (const { left, expires } of this.#rows.values()) setText(left, timeLeft(expires, now));
  }
}

function rowOf({ id, tool, preview, caller, expires }: Summary): Row {
  const left = el("span.faint.left");
  const note = el("span.faint");
  const link = el(
    "a.row",
    { href: linkTo(id) },
    el("span.spread", {}, el("strong.tool", {}, tool), left),
    el("code.preview", {}, preview),
    el("span.spread", {}, callerView(caller), note),
  );
  return { item: el("li", {}, link), link, left, note, expires };
}

function noteOf({ mayAnswer, signed }: Summary, approver: string): string {
  if (!mayAnswer) return "For others";
  if (signed.includes(approver)) return "You approved";
  return signed.length > 0 ? `${signed.length} approved` : "";
}

function remarkOf({ actions, matching, stale }: Overview, search: string): string {
  const remarks = [
    matching === 0 && (search === "" ? "Nothing waits." : "Nothing that waits matches."),
    actions.length < matching && `Showing ${actions.length} of ${matching}.`,
    stale > 0 && `${stale} opened under another policy cannot be answered here.`,
  ];
  return remarks.filter(Boolean).join(" ");
}
