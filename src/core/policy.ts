import type { Expression } from "./expression.ts";
import type { Voucher } from "./flow/voucher.ts";
import type { JsonObject } from "./json.ts";
import type { ResultPath } from "./result/path.ts";
import type { ScopeCheck } from "./scopes/scope.ts";

/** A policy, compiled for deciding. It is shared by all callers, and nothing changes it. */
export interface Policy {
  /** In order of name. */
  readonly tools: ReadonlyMap<string, Tool>;
  readonly approvers: Approvers;
  /** The same, with the keys that count at this moment. Undefined if those cannot be known. Ask only to verify. */
  approversNow(): Approvers | undefined;
  /** The budgets that name no tools or classes. */
  readonly generalBudgets: readonly Budget[];
  /** Whether a verdict can depend on the run, which must then be remembered until it is closed. */
  readonly tracksRuns: boolean;
  /** Whether a verdict can depend on earlier calls. */
  readonly needsState: boolean;
  /** The kinds of origin that some scope asks for. No others are remembered. */
  readonly originKinds: ReadonlySet<string>;
  /** Absolute paths of the policy and of the files that it relies on. */
  readonly files: readonly string[];
  digest(): string;
}

export type Approvers = ReadonlyMap<string, Approver>;

/** An argument's name, split at its dots. */
export type ArgumentPath = readonly string[];

export interface Tool {
  readonly name: string;
  readonly class: string;
  readonly decision: "allow" | "needs_approval" | "never";
  /** Says what its class decides. */
  readonly classReason: string;
  readonly mutates: boolean;
  readonly description: string | undefined;
  /** The grants that name it. */
  readonly grants: readonly Grant[];
  /** As few grants as reach the same callers. */
  audience(): readonly Grant[];
  /** Caller fields without which it is absent. */
  readonly needs: readonly (readonly string[])[];
  readonly pins: readonly Pin[];
  /** Pinned and scoped arguments, which no other argument may resemble. */
  readonly guarded: readonly ArgumentPath[];
  readonly scopes: readonly Scope[];
  readonly rules: readonly Rule[];
  readonly budgets: readonly Budget[];
  readonly approval: Requirement | undefined;
  readonly cost: Expression | undefined;
  readonly target: readonly ArgumentPath[];
  readonly secret: readonly ArgumentPath[];
  readonly labels: readonly string[];
  readonly vouchers: readonly Voucher[];
  readonly returns: readonly ResultPath[] | undefined;
  readonly outcome: Outcome | undefined;
  /** Whether some mutation names it as its `outcome` read. */
  readonly verifies: boolean;
  validate(args: JsonObject): { readonly why: string; readonly detail: string } | undefined;
  /** The schema that the model sees, without pinned arguments. */
  listedSchema(): JsonObject;
}

export interface Grant {
  /** Its position in the policy's `grants`. */
  readonly index: number;
  /** All must match. A grant to anyone has none. */
  readonly conditions: readonly GrantCondition[];
}

export interface GrantCondition {
  readonly field: "id" | "roles" | "tenant" | "surface" | "agent" | "task";
  readonly values: ReadonlySet<string>;
}

export interface Pin {
  readonly argument: string;
  /** Keys that lead to the value in the caller. */
  readonly from: readonly string[];
}

export interface Scope {
  readonly argument: string;
  readonly path: ArgumentPath;
  readonly optional: boolean;
  readonly otherwise: "deny" | "needs_approval";
  /** Whether its values must stay out of messages. */
  readonly secret: boolean;
  readonly check: ScopeCheck;
}

export interface Rule {
  readonly id: string;
  readonly when: Expression;
  readonly decision: "deny" | "needs_approval";
  readonly reason: string;
  readonly approval: Requirement | undefined;
  readonly readsClock: boolean;
}

export interface Budget {
  readonly id: string;
  readonly per: "run" | "caller" | "tenant" | "all";
  readonly window: number | undefined;
  readonly limit: {
    readonly calls?: number | undefined;
    readonly cost?: number | undefined;
    readonly time?: number | undefined;
    readonly turns?: number | undefined;
    readonly retries?: number | undefined;
  };
}

/** One set of approval settings. A call may have to meet several. */
export type Requirement = {
  readonly by: "host" | readonly string[];
  readonly quorum: number;
  readonly excludeCaller: boolean;
  /** In milliseconds. */
  readonly ttl: number;
};

export interface Approver {
  readonly name: string;
  readonly keys: readonly string[];
  readonly groups: readonly string[];
  readonly tenants: readonly string[] | undefined;
}

export interface Outcome {
  readonly tool: string;
  readonly arguments: readonly (readonly [name: string, value: Expression])[];
  readonly expect: Expression;
  /** The mutation's arguments that `expect` reads. Only these are kept until the check. */
  readonly reads: readonly string[] | "all";
  readonly within: number;
}
