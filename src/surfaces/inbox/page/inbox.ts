import { messageOf } from "../../../core/text.ts";
import type { Overview } from "../protocol.ts";
import { Desk } from "./desk.ts";
import { fill, part, setText } from "./dom.ts";
import { enrolView } from "./enrol.ts";
import { HistoryView } from "./history.ts";
import type { Key } from "./key.ts";
import { currentPlace } from "./place.ts";
import { hasCode, Server } from "./server.ts";

/** Keeps the page in step with the server and the address. */
export class Inbox {
  readonly #server: Server;
  readonly #enrol: HTMLElement;
  #desk: Desk | undefined;
  #history: HistoryView | undefined;
  #clockOffset = 0;
  #latest: Promise<void> = Promise.resolve();
  #isQueued = false;

  constructor(key: Key) {
    this.#server = new Server(key);
    this.#enrol = enrolView(key.public);
  }

  /** Never rejects. Refreshes run one at a time, so an old answer cannot overwrite a newer one. */
  readonly refresh = (): Promise<void> => {
    if (!this.#isQueued) this.#latest = this.#latest.then(() => this.#refreshNow());
    this.#isQueued = true;
    return this.#latest;
  };

  tick(): void {
    this.#desk?.tick(Date.now() + this.#clockOffset);
  }

  unsettle(): void {
    this.#desk?.unsettle();
  }

  async #refreshNow(): Promise<void> {
    this.#isQueued = false;
    let trouble = "";
    try {
      await this.#showPlace();
    } catch (error) {
      if (hasCode(error, "not_enrolled")) this.#showEnrolment();
      else trouble = `${messageOf(error)} What you see may be out of date. Trying again…`;
    }
    setText(part("#trouble"), trouble);
  }

  async #showPlace(): Promise<void> {
    const { isHistory, action } = currentPlace();
    this.#desk ??= new Desk(this.#server, this.refresh);
    await this.#desk.open(action);
    const overview = await this.#server.overview({ ...this.#desk.queue.query, open: action });
    this.#clockOffset = overview.now - Date.now();
    showHeader(overview, isHistory);
    this.#history = isHistory ? (this.#history ?? new HistoryView(this.#server)) : undefined;
    if (show((this.#history ?? this.#desk).element)) this.#history?.turnTo(0);
    this.#desk.update(overview);
    this.tick();
  }

  /** Also for a key that has just been removed, so all that it was shown goes. */
  #showEnrolment(): void {
    this.#desk = undefined;
    this.#history = undefined;
    showHeader(undefined, false);
    show(this.#enrol);
  }
}

/** Says whether the view is newly shown. */
function show(view: HTMLElement): boolean {
  if (view.isConnected) return false;
  fill(part("main"), [view]);
  return true;
}

function showHeader(overview: Overview | undefined, isHistory: boolean): void {
  const { name = "", tenants } = overview?.approver ?? {};
  const count = overview?.yours ? `${overview.yours}` : "";
  part("nav").hidden = overview === undefined;
  part("#to-waiting").ariaCurrent = isHistory ? null : "page";
  part("#to-history").ariaCurrent = isHistory ? "page" : null;
  setText(part("#count"), count);
  setText(part("#approver"), tenants ? `${name} · ${tenants.join(", ")}` : name);
  document.title = count ? `(${count}) Remit inbox` : "Remit inbox";
}
