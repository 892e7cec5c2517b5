import { type Answer, NOTE_LENGTH, type Statement } from "../../../core/approval/action.ts";
import { describeRequirement } from "../../../core/approval/approvers.ts";
import type { Overview, Progress } from "../protocol.ts";
import { el, setText, showFailure } from "./dom.ts";
import { digestOf } from "./key.ts";
import { RunView } from "./run.ts";
import type { Server } from "./server.ts";
import { fieldsView, timeLeft } from "./values.ts";

/** Approve ignores presses for this many milliseconds after it appears or moves: they were meant for something else. */
const SETTLING_TIME = 700;

/** One action, in full. Its statement is drawn once and never replaced, and an answer signs that same object. */
export class Card {
  readonly element: HTMLElement;
  readonly heading: HTMLElement;
  readonly #left = el("span.badge.waiting");
  readonly #quorum = el("p.quorum");
  readonly #standing = el("p.standing", { role: "status", tabIndex: -1 });
  readonly #failure = el("p.failure", { role: "alert" });
  readonly #reason = el("textarea", { rows: 1, maxLength: NOTE_LENGTH });
  readonly #approve = el(
    "button.primary",
    { ariaDisabled: "true", onclick: () => this.#approveIfSettled() },
    "Approve",
  );
  readonly #reject = el("button.danger", { onclick: () => this.#rejectWithReason() }, "Reject");
  readonly #controls = el(
    "div.controls",
    { hidden: true },
    el("label", {}, "Reason, if you reject. The model reads it.", this.#reason),
    el("div.buttons", {}, this.#reject, this.#approve),
  );
  readonly #run: RunView;
  #shown: string | undefined;
  #settling: number | undefined;
  #isSending = false;

  constructor(
    readonly statement: Statement,
    private readonly server: Server,
    private readonly refresh: () => Promise<void>,
  ) {
    const { id, tool, why, caller, run, cwd, expires, policy, sealed } = statement;
    const proof = el("details", {}, el("summary", {}, "What your signature also covers"));
    void digestOf(statement).then((digest) =>
      proof.append(fieldsView({ action: id, expires, policy, sealed, digest })),
    );
    this.#run = new RunView(server, statement);
    this.heading = el("h2.tool", { tabIndex: -1 }, tool);
    this.element = el(
      "article.panel.card",
      { ariaLabel: "The action" },
      el("div.spread", {}, this.heading, this.#left),
      el("p.why", {}, why),
      el("h3", {}, "Arguments"),
      fieldsView(statement.arguments),
      el("h3", {}, "Caller"),
      fieldsView({ ...caller, run, cwd }),
      proof,
      el("div.answer", {}, this.#quorum, this.#standing, this.#controls, this.#failure),
      this.#run.element,
    );
  }

  update({ open, approver }: Overview): void {
    const shown = JSON.stringify([open, approver]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    const hadFocus = this.#controls.contains(document.activeElement);
    const hasSigned = open?.signed.includes(approver.name) ?? false;
    setText(this.#quorum, open ? quorumOf(open) : "");
    setText(this.#standing, standingOf(open, hasSigned));
    this.#left.hidden = open === undefined;
    // Until the call has run, someone who approved it may still reject it.
    this.#controls.hidden = !(open?.mayAnswer && (open.status === "waiting" || open.status === "approved"));
    this.#approve.hidden = hasSigned || open?.status !== "waiting";
    if (hadFocus && this.#controls.hidden) this.#standing.focus();
    this.unsettle();
    if (open !== undefined) this.#run.reload();
  }

  tick(now: number): void {
    setText(this.#left, timeLeft(this.statement.expires, now));
  }

  unsettle(): void {
    this.#approve.ariaDisabled = "true";
    clearTimeout(this.#settling);
    this.#settling = window.setTimeout(() => this.#approve.removeAttribute("aria-disabled"), SETTLING_TIME);
  }

  #approveIfSettled(): void {
    if (this.#approve.ariaDisabled !== "true") void this.#answer({ verdict: "approve" });
  }

  #rejectWithReason(): void {
    void this.#answer({ verdict: "reject", note: this.#reason.value.trim() || undefined });
  }

  async #answer(answer: Answer): Promise<void> {
    if (this.#isSending) return;
    this.#isSending = true;
    setText(this.#failure, "");
    await this.server.answer(this.statement, answer).catch(showFailure(this.#failure));
    await this.refresh();
    this.#standing.focus();
    this.#isSending = false;
  }
}

function quorumOf({ requires, signed }: Progress): string {
  const approvals = signed.length > 0 ? `Approved so far by ${signed.join(", ")}.` : "Nobody has approved yet.";
  return `Needs ${requires.map(describeRequirement).join(", and ")}. ${approvals}`;
}

function standingOf(progress: Progress | undefined, hasSigned: boolean): string {
  switch (progress?.status) {
    case undefined:
      return "This action no longer waits. History shows what became of it.";
    case "approved":
      return "Approved. It runs once, when the agent sends it again.";
    case "rejected":
      return "Rejected. It stays denied until it expires.";
    case "stale":
      return "This was opened under another policy, so it cannot be answered here.";
    case "waiting":
      if (!progress.mayAnswer) return "The policy does not let you answer this one.";
      return hasSigned ? "You approved. It waits for the others." : "";
  }
}
