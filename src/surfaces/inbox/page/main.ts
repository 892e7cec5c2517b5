import { messageOf } from "../../../core/text.ts";
import { el, fill, part } from "./dom.ts";
import { Inbox } from "./inbox.ts";
import { type Key, loadKey } from "./key.ts";

const POLL_INTERVAL = 1500;

function start(key: Key): void {
  const inbox = new Inbox(key);
  addEventListener("hashchange", inbox.refresh);
  // Another window may have been covering Approve until the middle of a double click.
  addEventListener("focus", () => inbox.unsettle());
  setInterval(() => inbox.tick(), 1000);
  const poll = (): Promise<unknown> => inbox.refresh().then(() => setTimeout(poll, POLL_INTERVAL));
  void poll();
}

function explain(error: unknown): void {
  const heading = el("h2", {}, "This browser cannot sign here");
  fill(part("main"), [el("section.panel.narrow", { role: "alert" }, heading, el("p", {}, messageOf(error)))]);
}

loadKey().then(start, explain);
