import { messageOf, visible } from "../core/text.ts";
import { warn } from "./output.ts";

const QUIET_TIME = 10_000;

/** Tells the operator why requests get `state_unavailable`, without a line for each of them. */
export function storeErrorReporter(say = warn): (error: unknown) => void {
  const report = nowAndThen(say);
  return (error) => report(`The state or log cannot be used, so requests are denied: ${visible(messageOf(error))}`);
}

/** Passes on at most one line in ten seconds. */
export function nowAndThen(say: (line: string) => void): (line: string) => void {
  let quietUntil = 0;
  return (line) => {
    if (Date.now() < quietUntil) return;
    quietUntil = Date.now() + QUIET_TIME;
    say(line);
  };
}
