import { once } from "../../core/once.ts";
import { affords, timed } from "./allowance.ts";
import { type Matcher, re2Matcher } from "./re2.ts";
import { tokensOf } from "./tokens.ts";
import { translatedMatcher } from "./translate.ts";
import { worstCase } from "./worst-case.ts";

/** JSON Schema asks for the `u` flag, but real schemas hold patterns such as `\:` that parse only without it. */
export function nativeRegex(source: string): RegExp {
  try {
    return new RegExp(source, "u");
  } catch {
    return new RegExp(source);
  }
}

const NOT_ASCII = /[\u0080-\uffff]/;
const SURROGATE = /[\ud800-\udfff]/;
const LONE_SURROGATE = /[\ud800-\udfff]/u;

/** Matches natively where that is provably quick, else by RE2, else natively under a timer. */
export function ecmaMatcher(regex: RegExp): Matcher {
  const tokens = tokensOf(regex);
  const steps = worstCase(tokens);
  const upTo = (last: number) => once(() => translatedMatcher(tokens, regex.flags, last));
  const [ascii, basic, full] = [upTo(0x7f), upTo(0xffff), upTo(0x10ffff)];

  function linearMatcher(text: string): Matcher | undefined {
    if (!NOT_ASCII.test(text)) return ascii();
    if (!SURROGATE.test(text)) return basic();
    // RE2 has no way to see half of a pair.
    return regex.unicode && !LONE_SURROGATE.test(text) ? full() : undefined;
  }

  return (text) => {
    if (affords(steps(text.length))) return regex.test(text);
    return linearMatcher(text)?.(text) ?? timed(() => regex.test(text));
  };
}

/** Syntax that RE2 and ECMAScript may read differently. */
const DIALECT_SYNTAX = /[^ -~]|\\[^dDwWsSbBnt\W]|\(\?[^:]|\[:|\[\^?\]|[{,]0\d/;
/** Characters on which their `.`, `\s` or letter case may differ. */
const DIALECT_TEXT = /[^ -~\n\t]/;

function attempt<T>(make: () => T): T | undefined {
  try {
    return make();
  } catch {
    return undefined;
  }
}

/** A pattern in CEL's syntax, which is RE2's, or else ECMAScript's for a lookaround. Throws if it is neither. */
export function celMatcher(source: string): Matcher {
  const body = source.replace(/^\(\?i\)/, "");
  const regex = attempt(() => new RegExp(body, body === source ? "u" : "iu"));
  if (!regex) return re2Matcher(source);
  const general = once(() => attempt(() => re2Matcher(source)) ?? ecmaMatcher(regex));
  if (DIALECT_SYNTAX.test(body)) return (text) => general()(text);
  const steps = once(() => worstCase(tokensOf(regex)));
  return (text) => (!DIALECT_TEXT.test(text) && affords(steps()(text.length)) ? regex.test(text) : general()(text));
}
