import type { KeyObject } from "node:crypto";
import { readFileSync } from "node:fs";
import { type Command, InvalidArgumentError } from "commander";
import { type Answer, NOTE_LENGTH, type Statement } from "../core/approval/action.ts";
import { approverWithKey, mayAnswer } from "../core/approval/approvers.ts";
import { publicKeyOf, signToken } from "../core/approval/token.ts";
import { quote, visible } from "../core/text.ts";
import { UserError } from "../core/user-error.ts";
import type { Gate } from "../gate/gate.ts";
import { readPrivateKeyFile } from "../gate/key-file.ts";
import { readJson } from "../wire/json.ts";
import { Unreadable } from "../wire/limits.ts";
import { statementIn } from "../wire/statement.ts";
import { openGate, policyFile, type SharedOptions } from "./options.ts";
import { colours, fail, isTerminal, print, printJson, warn } from "./output.ts";
import { ask, canAsk } from "./prompt.ts";
import { statementLines } from "./statement-lines.ts";

const CHOICES = ["approve", "reject", "skip", "quit"] as const;

interface Options extends SharedOptions {
  readonly key: string;
  readonly yes?: boolean;
  readonly reason?: string;
  readonly json?: boolean;
}

/** One person, answering with one key. */
interface Sitting {
  readonly options: Options;
  readonly key: KeyObject;
  readonly answer: Answer;
}

/** What `approve` and `reject` have in common, which is all but the verdict. */
export function defineAnswering(command: Command, verdict: Answer["verdict"]): Command {
  return command
    .argument("[id]", "the pending action. Without it, a decision line on standard input is answered with a token")
    .requiredOption("--key <file>", "the approver's private key")
    .option("--yes", "do not ask first")
    .option("--json", "print the result as JSON")
    .action((id: string | undefined, options: Options) => run(id, options, { verdict, note: options.reason }));
}

export function parseNote(text: string): string {
  if (text.length > NOTE_LENGTH) throw new InvalidArgumentError(`It must be at most ${NOTE_LENGTH} characters long.`);
  return text;
}

async function run(id: string | undefined, options: Options, answer: Answer): Promise<void> {
  const sitting = { options, answer, key: readPrivateKeyFile(options.key) };
  if (id === undefined && !isTerminal(0)) return answerWithToken(sitting);
  const gate = await openGate(options);
  try {
    await (id === undefined ? walkThrough(gate, sitting) : answerById(gate, sitting, id));
  } finally {
    await gate.close();
  }
}

async function answerWithToken(sitting: Sitting): Promise<void> {
  const statement = statementOnInput();
  if (!(Date.parse(statement.expires) > Date.now())) return fail("This action has expired. Ask again.");
  if (!(await confirmed(sitting, statement))) return;
  const token = signToken(sitting.key, statement, sitting.answer);
  if (sitting.options.json) printJson({ id: statement.id, answer: sitting.answer.verdict, token });
  else print(token);
}

function statementOnInput(): Statement {
  const value = readJson(new TextDecoder().decode(readFileSync(0)));
  const statement = value instanceof Unreadable ? undefined : statementIn(value);
  if (statement !== undefined) return statement;
  const cause = value instanceof Unreadable ? value.problem : "It has no action that waits for a signature.";
  throw new UserError(
    `Give an action's id, or pipe in one needs_approval decision. Standard input is not one. ${cause}`,
  );
}

async function answerById(gate: Gate, sitting: Sitting, id: string): Promise<void> {
  const action = (await gate.pendingActions()).find((pending) => pending.id === id);
  if (action === undefined) {
    return fail(
      `No action ${quote(id)} waits in ${gate.store.location}. It may have expired or run. Name the gate's state with ` +
        "--state, or if that is memory, pipe the decision line in, with no id.",
    );
  }
  if (await confirmed(sitting, action)) await submit(gate, sitting, action, sitting.answer);
}

async function walkThrough(gate: Gate, sitting: Sitting): Promise<void> {
  if (sitting.options.yes || !canAsk()) {
    throw new UserError("Give the id of the action that you mean. `remit approvals` lists them.");
  }
  const approver = approverWithKey(gate.policy.approvers, publicKeyOf(sitting.key));
  if (approver === undefined) throw new UserError(`No approver in ${policyFile(sitting.options)} has this key.`);
  const actions = (await gate.pendingActions()).filter(
    ({ status, signed, requires, caller }) =>
      status === "waiting" && !signed.includes(approver.name) && mayAnswer(approver, requires, caller),
  );
  if (actions.length === 0) warn(visible(`Nothing waits for ${approver.name} in ${gate.store.location}.`));
  for (const [index, action] of actions.entries()) {
    await show(action);
    const choice = choose(`${index + 1} of ${actions.length}: [a]pprove, [r]eject, [s]kip or [q]uit? `);
    if (choice === "quit") return;
    if (choice === "approve") await submit(gate, sitting, action, { verdict: "approve" });
    if (choice === "reject") {
      const note = ask("Reason, for the model (optional): ")?.slice(0, NOTE_LENGTH) || undefined;
      await submit(gate, sitting, action, { verdict: "reject", note });
    }
  }
}

/** Asks again after an answer such as "y", which would otherwise seem to have approved. */
function choose(question: string): (typeof CHOICES)[number] {
  const typed = ask(question)?.toLowerCase() ?? "quit";
  if (typed === "") return "skip";
  return CHOICES.find((choice) => typed === choice || typed === choice[0]) ?? choose(question);
}

async function show(statement: Statement): Promise<void> {
  warn(["", ...statementLines(statement, Date.now(), await colours("stderr")), ""].join("\n"));
}

/** A rejection can only make things safer, so it needs no second thought. */
async function confirmed({ options, answer }: Sitting, statement: Statement): Promise<boolean> {
  await show(statement);
  if (options.yes || answer.verdict === "reject") return true;
  if (!canAsk()) {
    throw new UserError("There is no terminal to ask on. Check the action above, and add --yes to sign it.");
  }
  const isYes = /^y(es)?$/i.test(ask("Approve this action? [y/N] ") ?? "");
  if (!isYes) fail("Nothing was signed.");
  return isYes;
}

async function submit(gate: Gate, { key, options }: Sitting, statement: Statement, answer: Answer): Promise<void> {
  const submission = await gate.submit(statement, signToken(key, statement, answer));
  if ("refused" in submission) return fail(submission.refused);
  const { id } = statement;
  if (options.json) printJson({ id, answer: answer.verdict, ...submission });
  else print(visible(`${submission.approver} ${answer.verdict === "approve" ? "approved" : "rejected"} ${id}.`));
}
