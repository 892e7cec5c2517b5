import type {
  AndOr,
  ArithmeticFor,
  Case,
  CommandNode,
  CompoundList,
  For,
  If,
  ParsedScript,
  Pipeline,
  Select,
  Statement,
} from "unbash";
import { type Field, isSingle, SOMETHING } from "../field.ts";
import { type Grammar, type Line, WHY } from "../line.ts";
import { after, either, merge, type Outcome, union, type World } from "../world.ts";
import { afterArithmetic } from "./arithmetic.ts";
import { assign } from "./assignments.ts";
import { judgeCondition } from "./conditions.ts";
import { unbash } from "./parser.ts";
import { judgeRedirects } from "./redirects.ts";
import { judgeSimpleCommand } from "./simple-command.ts";
import { isSlip, splitsOperator } from "./slips.ts";
import { expandValue, expandWord, searchInside } from "./words.ts";

type Node = CommandNode | Pipeline | AndOr | CompoundList;
type Worlds = readonly World[];

/** Control characters, which terminals and parsers treat differently, and the marks of `field.ts`. */
const UNREADABLE = /[^\t\n -~\u00A0-\uD7FF\uE000-\uFDCF\uFDF0-\u{10FFFF}]/u;

/** Follows every way through a line, and judges each command in each state that it could run in. */
export const grammar: Grammar = {
  text(source, world, line) {
    return line.within(
      source,
      () => {
        // The parser may read the line again for each of these, up to its own limit on nesting.
        line.steps.spend((source.split(/[$<>]\(|\$\{|<</, 256).length * source.length) / 400);
        if (UNREADABLE.test(source) || splitsOperator(source)) line.refuse(WHY.syntax);
        return grammar.script(unbash().parse(source), world, line);
      },
      source,
    );
  },

  script(script: ParsedScript | undefined, world, line) {
    if (!script || script.errors?.length) line.refuse(WHY.syntax);
    if (!script) return either([world]);
    // What did parse is still read, since it may hold a denied command.
    const source = script.source ?? line.source;
    line.steps.spend((script.end - script.pos) / 32);
    const text = source.slice(script.pos, script.end);
    return line.within(text, () => walkList(script.commands, [world], line, true), source);
  },

  call(callee, world, line) {
    line.uncalled.delete(callee);
    const { definition, source } = callee;
    return line.within(
      definition.name.text,
      () => either(withJumps(line, () => after(walk(definition.body, [world], line)))),
      source,
    );
  },
};

function walk(node: Node, worlds: Worlds, line: Line): Outcome {
  if (node.type === "CompoundList") return walkList(node.commands, worlds, line);
  return merge(worlds.map((world) => line.within(line.textOf(node), () => walkOne(node, world, line))));
}

function walkList(statements: readonly Statement[], start: Worlds, line: Line, isScript = false): Outcome {
  let outcome = either(start);
  let last = start;
  let passed = line.jumps.length;
  statements.forEach(({ command, background }, at) => {
    const worlds = after(outcome);
    if (worlds.length > 0) last = worlds;
    if (background) line.files.changed = line.hasBackground = true;
    // Commands after `exit` are judged all the same.
    const next = walk(command, last, line);
    if (worlds.length > 0) outcome = background ? either(worlds) : next;
    if (!isScript || line.jumps.length === passed) return;
    // After some errors Bash gives up the rest of a line, and goes on with the next.
    const following = statements[at + 1];
    const gap = following ? line.source.slice(command.end, following.pos) : "\n";
    if (!gap.includes("\n")) return;
    line.steps.spend((line.jumps.length - passed) / 32);
    outcome = merge([outcome, { ok: [], failed: line.jumps.slice(passed) }]);
    // After a backslash, the line may go on.
    if (!gap.includes("\\\n")) passed = line.jumps.length;
  });
  return outcome;
}

function walkOne(node: Exclude<Node, CompoundList>, world: World, line: Line): Outcome {
  if (isSlip(node, line.source)) line.refuse(WHY.syntax);
  switch (node.type) {
    case "Command":
      return judgeSimpleCommand(node, world, line);
    case "AndOr":
      return walkAndOr(node, world, line);
    case "Pipeline":
      return inAnyOrder(line, () => walkPipeline(node, world, line));
    case "BraceGroup":
      return walk(node.body, [world], line);
    case "Redirected":
      judgeRedirects(node.redirects, world, line);
      return merge([walk(node.command, [world], line), { ok: [], failed: [world] }]);
    case "If":
      return walkIf(node, world, line);
    case "Case":
      return walkCase(node, world, line);
    case "For":
    case "Select":
      return walkFor(node, world, line);
    case "ArithmeticFor":
      return walkArithmeticFor(node, world, line);
    case "While":
      return repeat([world], line, (worlds) => {
        const tested = after(walk(node.clause, worlds, line));
        return union(tested, after(walk(node.body, tested.length > 0 ? tested : worlds, line)));
      });
    case "TestCommand":
      judgeCondition(node.expression, world, line);
      return either([world]);
    case "ArithmeticCommand":
      searchInside(node, world, line);
      return either([calculate(node.body, world, line)]);
    case "Function": {
      const name = node.name.text;
      // It would outlive this line in a shell that stays open, and stand in for any program of that name.
      line.refuse(WHY.shadow);
      const defined = { definition: node, source: line.source };
      line.uncalled.set(defined, world);
      return either([{ ...world, functions: new Map(world.functions).set(name, defined) }]);
    }
    case "Coproc":
    case "Subshell":
      if (node.type === "Coproc") line.refuse(WHY.unknown);
      walk(node.body, [world], line);
      return either([world]);
  }
}

function walkAndOr({ commands, operators }: AndOr, world: World, line: Line): Outcome {
  let outcome: Outcome = { ok: [world], failed: [] };
  commands.forEach((command, at) => {
    const onFailure = operators[at - 1] === "||";
    const worlds = onFailure ? outcome.failed : outcome.ok;
    const next = walk(command, worlds.length > 0 ? worlds : [world], line);
    if (worlds.length > 0) outcome = merge([next, onFailure ? { ...outcome, failed: [] } : { ...outcome, ok: [] }]);
  });
  return outcome;
}

function walkPipeline({ commands, prefixes }: Pipeline, world: World, line: Line): Outcome {
  if (commands.length > 1 && commands.some(({ type }) => type !== "Command")) line.files.changed = true;
  const { feedsInput } = line;
  const outcomes = commands.map((command, at) => {
    line.feedsInput = feedsInput || at > 0;
    return walk(command, [world], line);
  });
  if (commands.length > 1) line.feedsInput = feedsInput;
  const last = outcomes.at(-1) ?? either([world]);
  // Each part runs in a subshell, but under `lastpipe` the last does not.
  if (commands.length > 1) return either(union([world], after(last)));
  return prefixes.some(({ type }) => type === "Negation") ? either(after(last)) : last;
}

function walkIf(node: If, world: World, line: Line): Outcome {
  const branch = (body: CompoundList, worlds: Worlds) => walk(body, worlds.length > 0 ? worlds : [world], line);
  const outcomes: Outcome[] = [];
  let rest: Worlds = [world];
  for (const { clause, then } of [node, ...node.elif]) {
    const { ok, failed } = branch(clause, rest);
    outcomes.push(branch(then, ok));
    rest = failed;
  }
  return merge([...outcomes, node.else ? branch(node.else, rest) : either(rest)]);
}

function walkCase({ word, items }: Case, world: World, line: Line): Outcome {
  expandValue(word, world, line);
  let entering: Worlds = [world];
  let leaving = entering;
  for (const { pattern, body, terminator } of items) {
    for (const state of entering) for (const choice of pattern) expandValue(choice, state, line);
    const ended = after(walk(body, entering, line));
    leaving = union(leaving, ended);
    if (terminator !== ";;") entering = union(entering, ended);
  }
  return either(leaving);
}

function walkFor(node: For | Select, world: World, line: Line): Outcome {
  const set = (worlds: Worlds, value: Field) => worlds.map((state) => assign(node.name.text, value, state, line));
  const pass = (worlds: Worlds, value: Field) =>
    withJumps(line, () => after(walk(node.body, set(worlds, value), line)));
  const fields = node.wordlist?.flatMap((word) => expandWord(word, world, line)) ?? [];
  if (node.type === "For" && fields.length > 0 && fields.every(isSingle)) {
    return either(withJumps(line, () => fields.reduce(pass, [world])));
  }
  // How many values there are, and in what order, is not known.
  const listed = fields.flatMap((field) => (field.many ? SOMETHING : line.files.namesFor(field, world.cwd)));
  const values = node.type === "Select" || listed.length === 0 ? [SOMETHING] : listed;
  return repeat(set([world], SOMETHING), line, (worlds) =>
    union(...values.map((value) => set(pass(worlds, value), SOMETHING))),
  );
}

function walkArithmeticFor(node: ArithmeticFor, world: World, line: Line): Outcome {
  const [, start = "\\", test = "", update = ""] =
    /^for\s*\(\(([^;]*);([^;]*);([^;()]*)\)\)/.exec(line.textOf(node)) ?? [];
  for (const part of [node.initialize, node.test, node.update]) if (part) searchInside(part, world, line);
  return repeat([calculate(start, world, line)], line, (worlds) => {
    const tested = worlds.map((state) => calculate(test, state, line));
    const ended = withJumps(line, () => after(walk(node.body, tested, line)));
    return union(
      tested,
      ended.map((state) => calculate(update, state, line)),
    );
  });
}

function calculate(expression: string, world: World, line: Line): World {
  const next = afterArithmetic(expression, world);
  if (!next) line.refuse(WHY.evaluated);
  return next ?? world;
}

/** Commands that repeat or run side by side may meet the ignore rules that one of the later ones leaves. */
function inAnyOrder<T>({ files }: Line, walkAll: () => T): T {
  const before = files.ruleChanges;
  const result = walkAll();
  if (files.ruleChanges > before) walkAll();
  return result;
}

/** The states after any number of passes through a loop. */
function repeat(start: Worlds, line: Line, pass: (worlds: Worlds) => Worlds): Outcome {
  let worlds = union(start);
  // A later pass meets the files that an earlier one made.
  line.files.changed = true;
  for (let known = 0; worlds.length > known; ) {
    const fresh = worlds.slice(known);
    known = worlds.length;
    worlds = union(
      worlds,
      inAnyOrder(line, () => withJumps(line, () => pass(fresh))),
    );
  }
  return either(worlds);
}

/** Adds the states in which the work may have been left early. */
function withJumps(line: Line, work: () => Worlds): Worlds {
  const before = line.jumps.length;
  return union(work(), line.jumps.slice(before));
}
