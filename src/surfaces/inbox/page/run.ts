import type { Statement } from "../../../core/approval/action.ts";
import type { LogEntry } from "../protocol.ts";
import { el, fill, setText, showFailure } from "./dom.ts";
import { LogWalk } from "./log-walk.ts";
import type { Server } from "./server.ts";
import { badge, type Label, targetView, timeView } from "./values.ts";

const PAGE = 30;
/** Nothing marks where a run began, so after this many slices of the log the person is asked whether to go on. */
const SLICES = 4;

/** What the same caller has done in the action's run, newest first. */
export class RunView {
  readonly element: HTMLElement;
  readonly #list = el("ol.steps");
  readonly #failure = el("p.failure");
  readonly #earlier = el("button.quiet", { hidden: true }, "Look further back");

  constructor(
    private readonly server: Server,
    private readonly statement: Statement,
  ) {
    const title = statement.run === undefined ? "This caller's requests without a run" : "The run so far";
    const refresh = el("button.quiet", { onclick: () => this.reload() }, "Refresh");
    const head = el("div.spread", {}, el("h3", {}, `${title}, newest first`), refresh);
    this.element = el("section", { ariaLabel: title }, head, this.#list, this.#earlier, this.#failure);
  }

  reload(): void {
    const entries: LogEntry[] = [];
    const walk = new LogWalk(
      (before) => this.server.run(this.statement.id, before),
      (entry) => entries.push(entry),
    );
    let wanted = 0;
    const extend = async () => {
      wanted += PAGE;
      for (let slice = 0; slice < SLICES && entries.length < wanted && !walk.isAtStart; slice++) await walk.step();
      if (this.#earlier.onclick !== showMore) return;
      fill(this.#list, entries.slice(0, wanted).map(stepView));
      setText(this.#failure, "");
      this.#earlier.hidden = walk.isAtStart && entries.length <= wanted;
    };
    const showMore = () => extend().catch(showFailure(this.#failure));
    this.#earlier.onclick = showMore;
    void showMore();
  }
}

function stepView(entry: LogEntry): HTMLElement {
  const { time, tool, target, decision, why, approvers } = entry;
  const remark = decision === "deny" ? why : approvers && `by ${approvers.join(", ")}`;
  const what = [tool !== undefined && el("code", {}, tool), targetView(target), remark && el("span.faint", {}, remark)];
  return el("li", {}, timeView(time), badge(labelOf(entry)), el("div.words", {}, ...what));
}

function labelOf({ type, decision, answer, ok, outcome }: LogEntry): Label {
  if (decision === "deny") return ["Denied", "bad"];
  if (decision === "needs_approval") return ["Asked", "waiting"];
  if (answer !== undefined) return answer === "approve" ? ["Approved", "good"] : ["Rejected", "bad"];
  if (type === "decision") return ["Allowed", "good"];
  if (type === "read") return ["Read", "plain"];
  if (type !== "result") return [type === "end" ? "Ended" : "Turn", "plain"];
  if (ok === false || outcome === "failed") return ["Failed", "bad"];
  return outcome === "verified" ? ["Verified", "good"] : ["Result", "plain"];
}
