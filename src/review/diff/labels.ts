import type { ASTNode } from "@marcbachmann/cel-js";
import { parse, referencesIn } from "../../policy/cel/compile.ts";
import type { RuleDocument } from "../../policy/shape.ts";
import { nodesIn, operandsOf, reads, testedLabel } from "../conditions.ts";
import { ownExpressions, type ToolFacts } from "../tool-facts.ts";

/** How a policy's conditions depend on the labels of a run. */
interface LabelUse {
  isRead(label: string): boolean;
  /** Whether having the label could make some verdict looser. */
  mayLoosen(label: string): boolean;
}

export function labelUse(tools: Iterable<ToolFacts>): LabelUse {
  const tested = new Set<string>();
  const loosening = new Set<string>();
  let readsAny = false;

  function note(source: string, rule?: RuleDocument): void {
    if (!reads(source, "run", "labels")) return;
    const tree = parse(source);
    const tests = nodesIn(tree).filter((node) => testedLabel(node) !== undefined);
    const readings = referencesIn(source).filter(
      ({ root, path }) => root === "run" && (path[0] ?? "labels") === "labels",
    );
    readsAny ||= readings.length !== tests.length;
    const tightening = new Set(rule && tighteningParts(tree, rule.decision));
    for (const test of tests) (tightening.has(test) ? tested : loosening).add(testedLabel(test) as string);
  }

  const rules = new Set<RuleDocument>();
  for (const facts of tools) {
    for (const source of ownExpressions(facts)) note(source);
    for (const rule of facts.rules) rules.add(rule);
  }
  for (const rule of rules) note(rule.when, rule);
  const mayLoosen = (label: string) => readsAny || loosening.has(label);
  return { mayLoosen, isRead: (label) => mayLoosen(label) || tested.has(label) };
}

/** The parts of a condition that can only make its verdict stricter by becoming true. */
function tighteningParts(node: ASTNode, decision: RuleDocument["decision"]): ASTNode[] {
  // A true side of `||` hides the other side's error, which turns a denial into the rule's own verdict.
  const isSafeChoice =
    node.op === "||" &&
    (decision === "deny" || operandsOf(node, "||").every((side) => testedLabel(side) !== undefined));
  if (node.op !== "&&" && !isSafeChoice) return [node];
  return (node.args as ASTNode[]).flatMap((side) => tighteningParts(side, decision));
}
