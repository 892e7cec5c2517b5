import { once } from "../once.ts";
import { type Lists, Rules } from "../shell/entries.ts";
import { Files } from "../shell/files/files.ts";
import { placeOf } from "../shell/files/place.ts";
import { limit, Steps, TooComplex } from "../shell/limits.ts";
import { Line, WHY } from "../shell/line.ts";
import { grammar } from "../shell/syntax/grammar.ts";
import { newShell } from "../shell/world.ts";
import { quote } from "../text.ts";
import type { PathOptions } from "./path-bounds.ts";
import type { ScopeCheck } from "./scope.ts";

interface ShellOptions extends Lists {
  readonly paths?: PathOptions | undefined;
}

/** Judges a Bash line by its grammar, without running it. */
export function shellScope(options: ShellOptions, policyFolder: string): ScopeCheck {
  const rules = once(() => new Rules(options));
  const place = options.paths && placeOf(options.paths, policyFolder);
  return (value, context, otherwise) => {
    if (typeof value !== "string" || value.trim() === "") return { why: "is not a shell line", detail: quote(value) };
    const steps = new Steps();
    const line = new Line(rules(), new Files(place, context, steps), steps, grammar, otherwise);
    try {
      limit(value.length, "length");
      grammar.text(value, newShell(context.cwd), line);
      // What runs in the background may meet the ignore rules that the rest of the line leaves.
      if (line.hasBackground && line.files.ruleChanges > 0) grammar.text(value, newShell(context.cwd), line);
      // A shell that stays open could call these later, with any arguments.
      for (const [callee, world] of line.uncalled) {
        grammar.call(callee, { ...world, variables: new Map(), parameters: undefined, inFunction: true }, line);
      }
      if (line.files.links.mayBeUsed()) line.within(value, () => line.refuse(WHY.link));
    } catch (error) {
      if (error instanceof TooComplex) line.refuse(error.why);
      // Thousands of operators in one sum make a tree too deep for the stack.
      else if (error instanceof RangeError) line.refuse("is too complex to judge");
      else throw error;
    }
    return line.miss;
  };
}
