import { knows } from "./flow/origins.ts";
import type { JsonObject } from "./json.ts";
import { keepLayout } from "./layouts.ts";
import type { Tool } from "./policy.ts";
import type { CallRequest } from "./request.ts";
import type { Run } from "./run.ts";
import type { ScopeContext } from "./scopes/scope.ts";
import type { Step } from "./step.ts";

/** What scopes and rules may see of one call. Most need little of it, so each part is looked up when it is asked for. */
export class CallContext implements ScopeContext {
  constructor(
    private readonly step: Step,
    private readonly request: CallRequest,
    private readonly within: Run,
    readonly tool: Tool,
    readonly args: JsonObject,
  ) {}

  get caller() {
    return this.request.caller;
  }

  get cwd() {
    return this.request.cwd;
  }

  get run() {
    return this.within.view;
  }

  get now() {
    return this.step.facts.now;
  }

  get disk() {
    return this.step.disk;
  }

  get ownFiles() {
    return this.step.ownFiles;
  }

  knows(kind: string, value: string | number): boolean {
    return knows(this.step, this.within, kind, value);
  }
}

keepLayout(CallContext);
