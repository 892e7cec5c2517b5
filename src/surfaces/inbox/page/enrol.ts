import { visible } from "../../../core/text.ts";
import { el, setText, showFailure } from "./dom.ts";

/** For a POSIX shell. Whatever was typed stays one argument, and is never read as an option. */
function enrolCommand(typed: string, key: string): string {
  const name = visible(typed.trim()) || "NAME";
  const word = /^[\w.@-]+$/.test(name) ? name : `'${name.replaceAll("'", "'\\''")}'`;
  return name.startsWith("-") ? `remit keygen --public ${key} -- ${word}` : `remit keygen ${word} --public ${key}`;
}

export function enrolView(key: string): HTMLElement {
  const command = el("pre.command", {}, enrolCommand("", key));
  const status = el("p.faint", { role: "status" }, "This page opens by itself once the key is in the policy.");
  const name = el("input", {
    autocapitalize: "none",
    spellcheck: false,
    oninput: () => setText(command, enrolCommand(name.value, key)),
  });
  const copy = () =>
    navigator.clipboard
      .writeText(enrolCommand(name.value, key))
      .then(() => setText(status, "Copied. This page opens by itself once it has been run."), showFailure(status));
  return el(
    "section.panel.narrow",
    {},
    el("h2", {}, "Enrol this browser"),
    el(
      "p",
      {},
      "This browser has made a key that never leaves it. To see and answer actions, the policy must list it.",
    ),
    el("label", {}, "Your name as an approver", name),
    el("p", {}, "Have this run where the policy is kept:"),
    command,
    el("button.primary", { onclick: copy }, "Copy command"),
    status,
    el(
      "p.faint",
      {},
      "If the policy does not have this name yet, add --group and the group that may approve. Then restart any remit decide or remit mcp.",
    ),
  );
}
