import { awaits, type Overview } from "../protocol.ts";
import { Card } from "./card.ts";
import { el, fill } from "./dom.ts";
import { linkTo } from "./place.ts";
import { Queue } from "./queue.ts";
import { hasCode, type Server } from "./server.ts";

/** The list, and beside it the one action that the person chose. No update ever opens another in its place. */
export class Desk {
  readonly element: HTMLElement;
  readonly queue: Queue;
  readonly #slot = el("div");
  readonly #next = el("a.next", { hidden: true }, "Next for you →");
  #open: { readonly id: string; readonly card: Card | undefined } | undefined;

  constructor(
    private readonly server: Server,
    private readonly refresh: () => Promise<void>,
  ) {
    this.queue = new Queue(refresh);
    const back = el("a.back", { href: "#waiting" }, "← All waiting");
    this.element = el("div.desk", {}, this.queue.element, el("div.detail", {}, back, this.#slot, this.#next));
    this.#close();
  }

  async open(id: string | undefined): Promise<void> {
    if (id === this.#open?.id) return;
    if (id === undefined) return this.#close();
    const statement = await this.server.statement(id).catch((error) => {
      if (!hasCode(error, "no_such_action")) throw error;
    });
    const card = statement ? new Card(statement, this.server, this.refresh) : undefined;
    this.#open = { id, card };
    this.element.classList.add("open");
    fill(this.#slot, [card?.element ?? el("p.empty", {}, "No such action waits for you. History may show it.")]);
    scrollTo(0, 0);
    card?.heading.focus({ preventScroll: true });
  }

  update(overview: Overview): void {
    this.queue.update(overview, this.#open?.id);
    this.#open?.card?.update(overview);
    const next = overview.actions.find((action) => action.id !== this.#open?.id && awaits(action, overview.approver));
    this.#next.hidden = next === undefined;
    this.#next.href = linkTo(next?.id ?? "");
  }

  tick(now: number): void {
    this.queue.tick(now);
    this.#open?.card?.tick(now);
  }

  unsettle(): void {
    this.#open?.card?.unsettle();
  }

  #close(): void {
    this.#open = undefined;
    this.element.classList.remove("open");
    fill(this.#slot, [el("p.empty", {}, "Choose an action to see it in full and answer it.")]);
  }
}
