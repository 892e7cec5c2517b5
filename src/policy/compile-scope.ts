import type { Json } from "../core/json.ts";
import { once } from "../core/once.ts";
import { allOf, anyOf } from "../core/scopes/combine.ts";
import { emailScope } from "../core/scopes/email.ts";
import { fromScope } from "../core/scopes/from.ts";
import { inExpressionScope, inListScope } from "../core/scopes/in.ts";
import { linksScope } from "../core/scopes/links.ts";
import { pathScope } from "../core/scopes/path.ts";
import type { ScopeCheck } from "../core/scopes/scope.ts";
import { urlScope } from "../core/scopes/url.ts";
import type { Compilation } from "./compilation.ts";
import { SCOPE_KINDS } from "./scope-kinds.ts";
import type { ScopeKinds } from "./scope-shape.ts";

const loadShell = once(() => require("../core/scopes/shell.ts") as typeof import("../core/scopes/shell.ts"));

type Makers = {
  [Kind in keyof ScopeKinds]-?: (spec: NonNullable<ScopeKinds[Kind]>, within: Compilation) => ScopeCheck;
};

const MAKERS: Makers = {
  in: (spec, within) =>
    typeof spec === "string"
      ? inExpressionScope(spec, within.expression(spec, "list").evaluate)
      : inListScope(spec as Json[]),
  path: (spec, { folder }) => onFirstUse(() => pathScope(spec, folder)),
  url: urlScope,
  email: emailScope,
  shell: (spec, { folder }) => onFirstUse(() => loadShell().shellScope(spec, folder)),
  from: (kinds, within) => {
    within.readsRun = true;
    for (const kind of kinds) within.originKinds.add(kind);
    return fromScope(kinds);
  },
  links: (spec, within) => linksScope(compileScope(spec, within)),
  anyOf: (specs, within) => anyOf(specs.map((spec) => compileScope(spec, within))),
};

/** A hook judges one call, and so needs one tool's scopes. */
function onFirstUse(make: () => ScopeCheck): ScopeCheck {
  const check = once(make);
  return (value, context, otherwise) => check()(value, context, otherwise);
}

export function compileScope(scope: ScopeKinds, within: Compilation): ScopeCheck {
  return allOf(
    SCOPE_KINDS.flatMap((kind) => (scope[kind] === undefined ? [] : MAKERS[kind](scope[kind] as never, within))),
  );
}
