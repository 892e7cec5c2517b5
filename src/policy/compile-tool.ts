import { parseDuration } from "../core/duration.ts";
import { parseSelector, type Voucher } from "../core/flow/voucher.ts";
import { deepFreeze } from "../core/json.ts";
import { byKey } from "../core/lists.ts";
import { once } from "../core/once.ts";
import type { ArgumentPath, Budget, Grant, Outcome, Requirement, Rule, Scope, Tool } from "../core/policy.ts";
import { parseResultPath } from "../core/result/path.ts";
import { mergedGrants } from "./audience.ts";
import { classOf, mutates } from "./classes.ts";
import type { Compilation } from "./compilation.ts";
import { compileScope } from "./compile-scope.ts";
import { listedSchema, type ToolSchema } from "./schema/arguments.ts";
import { argumentValidator } from "./schema/validator.ts";
import type { ApprovalDocument, ToolDocument } from "./shape.ts";
import { argumentPath } from "./validate/context.ts";

/** What other parts of the policy say about a tool. */
interface Attachments {
  readonly grants: readonly Grant[];
  readonly rules: readonly Rule[];
  readonly budgets: readonly Budget[];
  readonly verifies: boolean;
}

const CLASS_DECIDES = { allow: "is allowed", needs_approval: "needs approval", never: "is never a tool" };

export function compileTool(within: Compilation, name: string, tool: ToolDocument, attached: Attachments): Tool {
  const { document } = within;
  const schema = within.schemaOf(name);
  const toolClass = classOf(document, tool);
  const decision = toolClass?.decision ?? "never";
  const paths = (names: readonly string[] = []) => names.map((argument) => argumentPath(schema, argument));
  const shared = <Value>(value: Value) => within.share("value", value, () => value);
  const secret = paths(tool.secret);
  const pins = byKey(tool.pins).map(([argument, from]) => ({ argument, from: from.split(".").slice(1) }));
  const scopes = compileScopes(within, schema, tool, secret);
  const pinned = pins.map(({ argument }) => argument);
  const grantNumbers = attached.grants.map(({ index }) => index);
  const route = within.links.routes.get(name);
  const { cost, labels = [] } = tool;
  const vouchers = [...compileVouchers(tool.vouches, "values"), ...compileVouchers(tool.mentions, "links")];
  if (labels.length + vouchers.length > 0) within.readsRun = true;
  return Object.freeze({
    name,
    class: tool.class,
    decision,
    classReason: shared(`Class "${tool.class}" ${CLASS_DECIDES[decision]}.`),
    mutates: mutates(document, tool),
    description: tool.description ?? route?.definition.description,
    grants: attached.grants,
    audience: within.share("audience", grantNumbers, () => once(() => mergedGrants(attached.grants))),
    needs: shared([
      ...(tool.identity ? [["id"]] : []),
      ...(route?.source.needs ?? []),
      ...pins.map(({ from }) => from),
    ]),
    pins: shared(pins),
    guarded: shared([...pinned.map((argument) => [argument]), ...scopes.map(({ path }) => path)]),
    scopes,
    rules: attached.rules,
    budgets: attached.budgets,
    approval: shared(compileApproval(tool.approval ?? toolClass?.approval ?? document.approval)),
    cost: typeof cost === "string" ? within.expression(cost, "number").evaluate : cost ? () => cost : undefined,
    target: shared(paths(tool.target)),
    secret: shared(secret),
    labels: shared(labels),
    vouchers: vouchers.length > 0 ? vouchers : shared([]),
    returns: tool.returns?.map(parseResultPath).filter((path) => path !== undefined),
    outcome: tool.outcome && compileOutcome(within, tool.outcome),
    verifies: attached.verifies,
    validate: argumentValidator(schema, pinned, within),
    listedSchema: once(() => deepFreeze(listedSchema(schema, pinned))),
  });
}

function compileScopes(within: Compilation, schema: ToolSchema, tool: ToolDocument, secret: ArgumentPath[]): Scope[] {
  const bound = byKey(tool.scope).map(([argument, spec]) => ({ argument, spec, path: argumentPath(schema, argument) }));
  return within.share("scopes", [bound, secret], () =>
    bound.map(({ argument, spec, path }) => ({
      argument,
      path,
      optional: spec.optional === true,
      otherwise: spec.else ?? "deny",
      secret: secret.some((hidden) => overlaps(hidden, path)),
      check: compileScope(spec, within),
    })),
  );
}

/** Frozen, since replies hand it out. */
export function compileApproval(approval: ApprovalDocument | undefined): Requirement | undefined {
  if (approval === undefined) return undefined;
  const { by, quorum = 1, excludeCaller = false, ttl = "10m" } = approval;
  return Object.freeze({ by, quorum, excludeCaller, ttl: parseDuration(ttl) });
}

function compileVouchers(byKind: ToolDocument["vouches"], takes: Voucher["takes"]): Voucher[] {
  return byKey(byKind).map(([kind, paths]) => ({
    kind,
    takes,
    selectors: paths.flatMap((path) => parseSelector(path) ?? []),
  }));
}

function compileOutcome(within: Compilation, outcome: NonNullable<ToolDocument["outcome"]>): Outcome {
  const { evaluate, references } = within.expression(outcome.expect, "boolean", true);
  const reads = references.filter(({ root }) => root === "args").map(({ path }) => path[0]);
  return {
    tool: outcome.tool,
    arguments: byKey(outcome.arguments).map(([name, source]) => [name, within.expression(source, "any").evaluate]),
    expect: evaluate,
    reads: reads.every((name) => name !== undefined) ? reads : "all",
    within: parseDuration(outcome.within ?? "0s"),
  };
}

/** Whether one path is the other, or leads into it. */
function overlaps(a: readonly string[], b: readonly string[]): boolean {
  return a.every((name, index) => index >= b.length || name === b[index]);
}
