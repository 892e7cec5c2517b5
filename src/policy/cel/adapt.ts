import type { ASTNode } from "@marcbachmann/cel-js";
import { once } from "../../core/once.ts";
import { suggest } from "../../core/suggest.ts";
import { quote } from "../../core/text.ts";
import { celMatcher } from "../regex/matcher.ts";
import { environment, type Helper, helperCall, literalPatterns, mapKey, type ROOTS } from "./environment.ts";
import { Mistake, summaryOf } from "./mistake.ts";
import { wallClock } from "./time.ts";

/** A chain of fields that an expression reads from one of its variables. */
export interface Reference {
  readonly root: (typeof ROOTS)[number];
  readonly path: readonly string[];
  readonly offset: number;
  /** It only asks whether the field is there. */
  readonly guarded: boolean;
}

const OPERATOR_HELPERS: Partial<Record<ASTNode["op"], Helper>> = {
  "+": "_plus",
  "-": "_minus",
  "*": "_times",
  "/": "_div",
  "%": "_mod",
  in: "_in",
};
const TYPE_NAMES = ["bool", "bytes", "double", "list", "map", "null_type", "string", "type", "cel", "optional"];
const LOOPS = ["all", "exists", "exists_one", "filter", "map"];
const GIVES_NUMBER = /^(?:size|u?int|double|at|indexOf|lastIndexOf)$/;
const SEARCHES = ["contains", "indexOf", "lastIndexOf", "split"];
const TIME_PART = /^get[A-Z]/;
const LISTS = /^(?:caller\.roles|run\.labels)$/;
/** The helper that a function's operands pass through first. */
const OPERAND_HELPERS: Partial<Record<string, Helper>> = {
  substring: "_integer",
  indexOf: "_integer",
  lastIndexOf: "_integer",
  split: "_integer",
  at: "_integer",
  int: "_numeral",
  uint: "_numeral",
  double: "_numeral",
  duration: "_durationText",
};
const SEARCH_A_LIST = "To search a list, write: value in list.";
const OTHER_NAMES = new Map(
  Object.entries({ length: "size", len: "size", includes: "contains", some: "exists", any: "exists", every: "all" }),
);

const functionNames = once(
  () =>
    new Set(
      environment()
        .getDefinitions()
        .functions.map(({ name }) => name),
    ),
);

/**
 * Rewrites an expression so that the library evaluates it as a JSON author means it: with one kind of number, no silent
 * comparison across types, and patterns that cannot stall. It notes on the way what the expression reads.
 */
export class Adapter {
  readonly references: Reference[] = [];
  /** How deeply its loops nest, which bounds its cost. */
  depth = 0;
  readonly #roots: readonly Reference["root"][];
  readonly #locals: string[] = [];

  constructor(roots: readonly Reference["root"][]) {
    this.#roots = roots;
  }

  readonly source = (node: ASTNode): string => {
    switch (node.op) {
      case "value":
        return literal(node);
      case "id":
      case ".":
      case ".?":
      case "[]":
      case "[?]":
        return this.#access(node, [], false);
      case "call":
        return this.#call(node, node.args[0], undefined, node.args[1]);
      case "rcall":
        return this.#call(node, node.args[0], node.args[1], node.args[2]);
      case "list":
        return `[${node.args.map(this.source).join(", ")}]`;
      case "map":
        return `{${node.args.map(([key, value]) => `${this.#key(key)}: ${this.source(value)}`).join(", ")}}`;
      case "?:":
        return `(${this.source(node.args[0])} ? ${this.source(node.args[1])} : ${this.source(node.args[2])})`;
      case "!_":
      case "-_":
        return `(${node.op[0]}${this.source(node.args)})`;
      case "==":
        return this.#equal(node);
      case "!=":
        return `(!${this.#equal(node)})`;
      default: {
        const [left, right] = node.args;
        const field = node.op === "in" ? stringIn(left) : undefined;
        // `'force' in args` asks for a field, as `has` does.
        const isGuard = field !== undefined && right.op === "id";
        const operands = [this.source(left), isGuard ? this.#access(right, [field], true) : this.source(right)];
        // Looking for one value of the request in another is a loop of comparisons, each of which may be long.
        if (node.op === "in" && left.op !== "value" && right.op !== "list") this.depth ||= 1;
        const helper = OPERATOR_HELPERS[node.op];
        return helper ? helperCall(helper, ...operands) : `(${operands.join(` ${node.op} `)})`;
      }
    }
  };

  #equal(node: ASTNode & { op: "==" | "!=" }): string {
    const operands = node.args.map(this.source);
    const list = operands.find((operand) => LISTS.test(operand));
    if (list !== undefined && node.args.some((operand) => stringIn(operand) !== undefined)) {
      throw new Mistake(node.start, `${list} is a list, and never equals a text`, SEARCH_A_LIST);
    }
    return helperCall("_equal", ...operands);
  }

  /** Follows a chain such as `args.a["b"]` down to its variable. `path` holds the fields above `node`. */
  #access(node: ASTNode, path: readonly string[], guarded: boolean): string {
    if (node.op === "id") return this.#variable(node.args, node.start, path, guarded);
    if (node.op === "." || node.op === ".?") {
      const held = this.#access(node.args[0], [node.args[1], ...path], guarded || node.op === ".?");
      return `${isOptional(node) ? helperCall("_holder", held) : held}${node.op}${node.args[1]}`;
    }
    if (node.op !== "[]" && node.op !== "[?]") return `(${this.source(node)})`;
    const field = stringIn(node.args[1]);
    const held = this.#access(node.args[0], field === undefined ? [] : [field, ...path], guarded || node.op === "[?]");
    const index = this.source(node.args[1]);
    const holder = isOptional(node) ? helperCall("_indexed", held, index) : held;
    return `${holder}${node.op.slice(0, -1)}${field === undefined ? helperCall("_integer", index) : index}]`;
  }

  #variable(name: string, offset: number, path: readonly string[], guarded: boolean): string {
    if (this.#locals.includes(name) || TYPE_NAMES.includes(name)) return name;
    if (name === "int" || name === "uint") return "double";
    const root = this.#roots.find((known) => known === name);
    if (root === undefined) {
      const help = name === "result" ? "Only an outcome's expect has a result." : suggest(name, this.#roots);
      throw new Mistake(offset, `unknown variable ${quote(name)}`, help);
    }
    this.references.push({ root, path, offset, guarded });
    return name;
  }

  #key(node: ASTNode): string {
    if (node.op !== "value") return helperCall("_key", this.source(node));
    atLoad(node, () => mapKey(node.args?.valueOf()));
    return this.source(node);
  }

  #call(node: ASTNode, name: string, receiver: ASTNode | undefined, operands: readonly ASTNode[]): string {
    const [first, ...rest] = operands;
    if (name === "has" && !receiver && first?.op === "." && rest.length === 0) return this.#has(first);
    if (name === "matches") return this.#matches(node, receiver ? [receiver, ...operands] : operands);
    if (name.startsWith("_") || !functionNames().has(name)) {
      const known = [...functionNames()].filter((other) => !other.startsWith("_"));
      const offset = receiver ? node.input.indexOf(name, receiver.end) : node.start;
      throw new Mistake(offset, `unknown function ${quote(name)}`, suggest(OTHER_NAMES.get(name) ?? name, known));
    }
    const subject = receiver && this.#access(receiver, [], false);
    if (subject && TIME_PART.test(name) && rest.length === 0) return this.#timePart(subject, name, first);
    if (subject && name === "contains" && LISTS.test(subject)) {
      throw new Mistake(node.start, "contains is for text", SEARCH_A_LIST);
    }
    const isLoop = LOOPS.includes(name);
    if (receiver && isLoop && isOptional(receiver)) {
      throw new Mistake(receiver.start, "a loop cannot run over a value that was read with ?", "Add .orValue([]).");
    }
    const callee = subject ? `${isLoop ? helperCall("_range", subject) : subject}.${name}` : name;
    if (first?.op === "id" && (isLoop || name === "bind")) {
      // In `cel.bind(name, value, body)`, the value cannot see the name.
      const outer = rest.splice(0, name === "bind" ? 1 : 0).map(this.source);
      this.depth = Math.max(this.depth, this.#locals.push(first.args));
      const inner = rest.map(this.source);
      this.#locals.pop();
      return `${callee}(${[first.args, ...outer, ...inner].join(", ")})`;
    }
    const helper = OPERAND_HELPERS[name];
    const given = operands.map(this.source).map((text) => (helper ? helperCall(helper, text) : text));
    if (subject && given[0] && SEARCHES.includes(name) && first?.op !== "value") {
      given[0] = helperCall("_needle", subject, given[0]);
    }
    const call = callee === "timestamp" ? helperCall("_timestamp", ...given) : `${callee}(${given.join(", ")})`;
    if (!receiver && first?.op === "value") atLoad(node, () => environment().evaluate(call));
    return GIVES_NUMBER.test(name) ? helperCall("_number", call) : call;
  }

  #timePart(subject: string, name: string, zone: ASTNode | undefined): string {
    if (zone?.op === "value") atLoad(zone, () => wallClock(new Date(0), zone.args));
    const time = zone ? helperCall("_wallClock", subject, this.source(zone)) : subject;
    return name === "getDayOfYear" ? helperCall("_dayOfYear", time) : helperCall("_number", `${time}.${name}()`);
  }

  /** One `has` covers a whole chain: `has(args.a.b)` is false, not an error, if `a` is missing. */
  #has(node: ASTNode & { op: "." }): string {
    if (isOptional(node)) return `${this.source(node)}.hasValue()`;
    const [holder, field] = node.args;
    const held = this.#access(holder, [field], true);
    const test = `("${field}" in ${helperCall("_holder", held)})`;
    return holder.op === "." ? `(${this.#has(holder)} && ${held} != null && ${test})` : test;
  }

  #matches(node: ASTNode, operands: readonly ASTNode[]): string {
    const [, pattern] = operands;
    const text = pattern && stringIn(pattern);
    if (operands.length !== 2) throw new Mistake(node.start, "matches takes a text and a pattern");
    if (pattern && text?.includes("\b")) {
      throw new Mistake(pattern.start, "in a plain string, \\b is a backspace", "Put an r before the pattern's quote.");
    }
    if (pattern && text !== undefined) {
      literalPatterns.set(
        text,
        atLoad(pattern, () => celMatcher(text)),
      );
    }
    return helperCall("_matches", ...operands.map(this.source));
  }
}

/** Whether a chain of fields has a `?` in it, after which no missing field is an error. */
function isOptional(node: ASTNode): boolean {
  if (node.op === "." || node.op === "[]") return isOptional(node.args[0]);
  return node.op === ".?" || node.op === "[?]";
}

function literal(node: ASTNode & { op: "value" }): string {
  const value = node.args?.valueOf();
  if (typeof value !== "bigint") return node.input.slice(node.start, node.end);
  if (value > Number.MAX_SAFE_INTEGER) throw new Mistake(node.start, "this number is too large to be exact");
  return `${value}.0`;
}

export function stringIn(node: ASTNode): string | undefined {
  return node.op === "value" && typeof node.args === "string" ? node.args : undefined;
}

/** For what depends on no request, such as `duration("1 day")`. */
function atLoad<T>(node: ASTNode, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new Mistake(node.start, `this can never be evaluated: ${summaryOf(error)}`);
  }
}
