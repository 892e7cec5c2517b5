import { matchesSearch } from "../protocol.ts";
import { el, fill, searchBox, setText, showFailure } from "./dom.ts";
import { LogWalk } from "./log-walk.ts";
import type { Server } from "./server.ts";
import { answersOf, endingOf, Stories, type Story, searchTextOf } from "./stories.ts";
import { badge, callerView, targetView, timeView } from "./values.ts";

const PAGE = 25;

/** Past actions, newest first, as of when it was opened. It reads only as far back as it must to fill its page. */
export class HistoryView {
  readonly element: HTMLElement;
  readonly #stories = new Stories();
  readonly #walk: LogWalk;
  readonly #search = searchBox("Search the history", () => this.turnTo(0));
  readonly #list = el("ol.stories");
  readonly #remark = el("p.faint", { role: "status" });
  readonly #newer = el("button", { onclick: () => this.turnTo(this.#page - 1) }, "Newer");
  readonly #older = el("button", { onclick: () => this.turnTo(this.#page + 1) }, "Older");
  #page = 0;
  #turns = 0;

  constructor(server: Server) {
    this.#walk = new LogWalk(
      (before) => server.history(before),
      (entry) => this.#stories.add(entry),
    );
    const pager = el("div.spread", {}, this.#remark, el("div.buttons", {}, this.#newer, this.#older));
    this.element = el("section.history", { ariaLabel: "History" }, this.#search, this.#list, pager);
  }

  turnTo(page: number): void {
    this.#page = page;
    this.#readUntilFull(++this.#turns).catch(showFailure(this.#remark));
  }

  async #readUntilFull(turn: number): Promise<void> {
    const isWanted = () => turn === this.#turns && this.element.isConnected;
    // Drawing searches all that has been read, so it comes ever less often.
    for (let slices = 1; isWanted() && !this.#draw(); slices *= 2) {
      for (let read = 0; read < slices && isWanted() && !this.#walk.isAtStart; read++) await this.#walk.step();
    }
  }

  /** Draws what is known so far, and says whether that is all that this page needs. */
  #draw(): boolean {
    const found = this.#stories.all().filter((story) => matchesSearch(searchTextOf(story), this.#search.value));
    const start = this.#page * PAGE;
    const shown = found.slice(start, start + PAGE);
    const hasOlder = found.length > start + PAGE;
    const isComplete = (hasOlder && shown.every(({ why }) => why !== undefined)) || this.#walk.isAtStart;
    fill(this.#list, shown.map(storyView));
    this.#newer.disabled = this.#page === 0;
    this.#older.disabled = !hasOlder;
    const extent = shown.length > 0 ? `Showing ${start + 1} to ${start + shown.length}.` : "Nothing found.";
    setText(this.#remark, isComplete ? extent : "Reading further back…");
    return isComplete;
  }
}

function storyView(story: Story): HTMLElement {
  const { time, tool, caller = {}, run } = story.latest;
  const remarks = [run !== undefined && `Run ${run}`, ...answersOf(story)];
  return el(
    "li",
    {},
    el(
      "div.spread",
      {},
      el("div.words", {}, el("strong.tool", {}, tool), targetView(story.target)),
      badge(endingOf(story)),
    ),
    el(
      "div.spread",
      {},
      el("div.words", {}, callerView(caller), ...remarks.map((text) => text && el("bdi.faint", {}, text))),
      timeView(time),
    ),
  );
}
