import { type Context, Hono } from "hono";
import type { LogSource } from "../../audit/source.ts";
import { approverWithKey } from "../../core/approval/approvers.ts";
import { PUBLIC_KEY } from "../../core/approval/token.ts";
import { member } from "../../core/json.ts";
import type { Gate } from "../../gate/gate.ts";
import { readJsonBody } from "../http/body.ts";
import type { NodeEnv } from "../http/listen.ts";
import { RateLimit } from "../http/rate.ts";
import { HttpRefusal } from "../http/refusal.ts";
import { historySlice, runSlice } from "./log.ts";
import { REFUSALS, type RefusalCode } from "./protocol.ts";
import { Sessions } from "./sessions.ts";
import { type Viewer, Waiting } from "./waiting.ts";

const MAX_BODY = 16_384;
const REQUESTS_PER_SECOND = 200;

export interface InboxParts {
  /** The gate with the policy now in force. */
  gate(): Gate;
  readonly log: LogSource;
}

type Env = NodeEnv & { Variables: { viewer: Viewer } };

/** Signing in, and behind it everything else. */
export function inboxApi(parts: InboxParts): Hono<Env> {
  const sessions = new Sessions();
  const rate = new RateLimit(REQUESTS_PER_SECOND);
  const limitStranger = ({ env }: Context<Env>) => rate.take(env.incoming.socket.remoteAddress ?? "");
  const viewerWith = (key: string): Viewer => {
    const gate = parts.gate();
    const approvers = gate.policy.approversNow() ?? gate.policy.approvers;
    return { gate, approver: approverWithKey(approvers, key) ?? refuse("not_enrolled") };
  };

  return new Hono<Env>()
    .post("/challenge", async (context) => {
      limitStranger(context);
      return context.json({ challenge: await sessions.challenge() });
    })
    .post("/session", async (context) => {
      limitStranger(context);
      const { key, challenge, signature } = await textsOf(context, ["key", "challenge", "signature"]);
      // The proof comes first, so that only a key's holder learns whether it is enrolled.
      if (!PUBLIC_KEY.test(key) || !(await sessions.isProof(key, challenge, signature))) refuse("signed_out");
      viewerWith(key);
      return context.json({ session: (await sessions.open(key, challenge)) ?? refuse("signed_out") });
    })
    .use(async (context, next) => {
      const key = (await sessions.keyOf(context.req.header("remit-session") ?? "")) ?? refuse("signed_out");
      context.set("viewer", viewerWith(key));
      rate.take(key);
      await next();
    })
    .route("/", approverRoutes(parts.log));
}

function approverRoutes(log: LogSource): Hono<Env> {
  const waiting = new Waiting();
  const actionFor = async (context: Context<Env>, id = context.req.query("id") ?? "") =>
    (await waiting.find(context.var.viewer, id)) ?? refuse("no_such_action");
  const lookFor = (context: Context<Env>) => ({
    log,
    approver: context.var.viewer.approver,
    before: numberOf(context, "before"),
  });

  return new Hono<Env>()
    .get("/overview", async (context) => {
      const { search = "", open } = context.req.query();
      const query = { search, open, limit: numberOf(context, "limit") };
      return context.json<object>(await waiting.overview(context.var.viewer, query));
    })
    .get("/action", async (context) => context.json<object>(await actionFor(context)))
    .get("/run", async (context) => context.json<object>(await runSlice(lookFor(context), await actionFor(context))))
    .get("/history", async (context) => context.json<object>(await historySlice(lookFor(context))))
    .post("/answer", async (context) => {
      const { id, token } = await textsOf(context, ["id", "token"]);
      const submission = await context.var.viewer.gate.submit(await actionFor(context, id), token);
      waiting.forget();
      if ("refused" in submission) throw new HttpRefusal(409, "answer_refused", submission.refused);
      return context.json(submission);
    });
}

function refuse(code: RefusalCode): never {
  const [status, message] = REFUSALS[code];
  throw new HttpRefusal(status, code, message);
}

async function textsOf<Name extends string>(context: Context<Env>, names: Name[]): Promise<Record<Name, string>> {
  const body = await readJsonBody(context.env.incoming, MAX_BODY);
  if (names.every((name) => typeof member(body, name) === "string")) return body as Record<Name, string>;
  throw new HttpRefusal(400, "invalid_request", `The body must have these strings: ${names.join(", ")}.`);
}

function numberOf(context: Context<Env>, name: string): number | undefined {
  const text = context.req.query(name);
  if (text === undefined) return undefined;
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new HttpRefusal(400, "invalid_request", `${name} must be a whole number.`);
}
