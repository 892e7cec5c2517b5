import type { Caller, Request } from "../../core/request.ts";
import { invalidRequest } from "../../wire/request.ts";

/** Whoever sent an HTTP request, once they are authenticated. */
export type Client = {
  /** A host holds the service token. Anyone else is an end user, and may only ask. */
  readonly isHost: boolean;
  /** The caller of all its requests. Without one, each request names its own. */
  readonly caller: Caller | undefined;
  /** The run of the requests that name none. */
  readonly run: string | undefined;
  /** If not, its requests all count in `run`, since a new run would shed labels and run budgets. */
  readonly namesRuns: boolean;
};

/** The request as far as this client may make it. */
export function permitted(client: Client, request: Request, tracksRuns: boolean): Request {
  const run = client.namesRuns || !tracksRuns ? (request.run ?? client.run) : client.run;
  if (client.isHost) return run === request.run ? request : { ...request, run };
  const problem = endUserProblem(client, request);
  if (problem !== undefined) {
    const op = request.op === "call" ? undefined : request.op;
    return { ...invalidRequest(problem, request.id, request.caller, op), run };
  }
  return request.op === "call" ? { ...request, run, confirmed: false } : { ...request, run };
}

/** Each of these is the host's word for something that Remit cannot see. */
function endUserProblem({ namesRuns }: Client, request: Request): string | undefined {
  if (request.op === "call") return request.cwd === undefined ? undefined : 'Only a host may send "cwd".';
  if (request.op === "tools" || request.op === "invalid" || (request.op === "end" && namesRuns)) return undefined;
  return `Only a host may send the op "${request.op}".`;
}
