import type { ParsedScript } from "unbash";
import type { Miss } from "../scopes/scope.ts";
import { quote } from "../text.ts";
import type { Rules } from "./entries.ts";
import type { Files } from "./files/files.ts";
import { limit, type Steps } from "./limits.ts";
import type { Outcome, ShellFunction, World } from "./world.ts";

export const WHY = {
  syntax: "is not a line that Bash is sure to read one way",
  unknown: "holds something that cannot be known before it runs",
  evaluated: "has Bash evaluate text that cannot be checked",
  notAllowed: "runs a command that is not allowed",
  download: "would download a package that the project has not installed",
  wrapper: "runs a command through another program, which is not allowed",
  guarded: "makes a program delete or run something else",
  variable: "sets a variable that could change what runs",
  secret: "reads a variable that may hold a secret",
  shadow: "redefines a command",
  script: "holds a script that could write files or run commands",
  link: "makes a link and uses it, so its files cannot be known before it runs",
  ask: "runs a command that needs approval",
  deny: "runs a command that is denied",
} as const;

/** Grammar, words and commands hold one another. This is the way back into the grammar. */
export interface Grammar {
  text(source: string, world: World, line: Line): Outcome;
  script(script: ParsedScript | undefined, world: World, line: Line): Outcome;
  call(callee: ShellFunction, world: World, line: Line): Outcome;
}

/** The reading of one line: what has been found, and what is being looked at. */
export class Line {
  /** The strictest finding so far. Among equals, the first. */
  miss: Miss | undefined;
  /** The text that positions refer to. */
  source = "";
  /** The states in which `break`, `continue` or `return` was met, or a part on which Bash may give up the line. */
  readonly jumps: World[] = [];
  /** Functions that were defined and not yet called, each with the state it was defined in. */
  readonly uncalled = new Map<ShellFunction, World>();
  /** What the last `echo` printed, which a shell behind a pipe would run. */
  printed = "";
  /** Whether the command at hand may get input from a pipe or a redirection. */
  feedsInput = false;
  /** Set once a part of the line may still be running when later ones start. */
  hasBackground = false;
  #part = "";
  #rank = 0;
  #depth = 0;

  constructor(
    readonly rules: Rules,
    readonly files: Files,
    readonly steps: Steps,
    readonly grammar: Grammar,
    private readonly otherwise: "deny" | "needs_approval",
  ) {}

  /** Notes that the part at hand gets the scope's `else`, or the verdict of the entry that it matched. */
  refuse(why: string, verdict?: "deny" | "needs_approval"): void {
    // A denial outranks asking, and of two alike, the one that an entry of the policy gave.
    const rank = ((verdict ?? this.otherwise) === "deny" ? 3 : 1) + (verdict ? 1 : 0);
    if (rank <= this.#rank) return;
    this.#rank = rank;
    this.miss = { why, ...(this.#part && { detail: quote(this.#part) }), ...(verdict && { verdict }) };
  }

  /** Notes a problem, if there is one. */
  report(miss: Miss | undefined): void {
    if (miss) this.refuse(miss.why, miss.verdict);
  }

  /** Does some work on one part of the line, which findings will name. */
  within<T>(part: string | undefined, work: () => T, source = this.source): T {
    const outer = { part: this.#part, source: this.source };
    this.#part = part ?? outer.part;
    this.source = source;
    this.steps.spend(1);
    limit(++this.#depth, "depth");
    const result = work();
    this.#depth--;
    this.#part = outer.part;
    this.source = outer.source;
    return result;
  }

  textOf(node: { readonly pos: number; readonly end: number }): string {
    return this.source.slice(node.pos, node.end);
  }
}
