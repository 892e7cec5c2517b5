import { domainEntryProblem } from "../../core/scopes/email.ts";
import { globProblem, spareProblem } from "../../core/scopes/glob.ts";
import { rootProblem } from "../../core/scopes/path.ts";
import { hostEntryProblem, schemeProblem } from "../../core/scopes/url.ts";
import { shellEntryProblem } from "../../core/shell/entry-text.ts";
import type { Place } from "../problem.ts";
import { SCOPE_KINDS } from "../scope-kinds.ts";
import type { PathSpec, ScopeKinds } from "../scope-shape.ts";
import { checkEntries, type Validation } from "./context.ts";
import { checkExpression } from "./expressions.ts";
import { checkOriginKinds } from "./origins.ts";

export function checkScope(validation: Validation, place: Place, tool: string, scope: ScopeKinds): void {
  if (SCOPE_KINDS.every((kind) => scope[kind] === undefined)) {
    validation.report({
      place,
      message: "this scope bounds nothing",
      help: `Give it one of: ${SCOPE_KINDS.join(", ")}.`,
    });
  }
  if (typeof scope.in === "string") {
    checkExpression(validation, [...place, "in"], scope.in, { gives: "list", tools: [tool] });
  }
  checkPath(validation, [...place, "path"], scope.path);
  checkEntries(validation, [...place, "url", "hosts"], scope.url?.hosts, hostEntryProblem);
  checkEntries(validation, [...place, "url", "schemes"], scope.url?.schemes, schemeProblem);
  checkEntries(validation, [...place, "email", "domains"], scope.email?.domains, domainEntryProblem);
  for (const list of ["allow", "ask", "deny"] as const) {
    checkEntries(validation, [...place, "shell", list], scope.shell?.[list], shellEntryProblem);
  }
  checkPath(validation, [...place, "shell", "paths"], scope.shell?.paths);
  checkOriginKinds(validation, [...place, "from"], scope.from);
  if (scope.links !== undefined) checkScope(validation, [...place, "links"], tool, scope.links);
  scope.anyOf?.forEach((inner, index) => {
    checkScope(validation, [...place, "anyOf", index], tool, inner);
  });
}

function checkPath(validation: Validation, place: Place, spec: PathSpec | undefined): void {
  checkEntries(validation, [...place, "under"], spec?.under, rootProblem);
  checkEntries(validation, [...place, "except"], spec?.except, globProblem);
  checkEntries(validation, [...place, "spare"], spec?.spare, spareProblem);
}
