import { messageOf, visible } from "../core/text.ts";
import { warn } from "./output.ts";

const QUIET_TIME = 10_000;

/** Tells the operator why requests get `state_unavailable`, without a line for each of them. */
export function storeErrorReporter(): (error: unknown) => void {
  let quietUntil = 0;
  return (error) => {
    if (Date.now() < quietUntil) return;
    quietUntil = Date.now() + QUIET_TIME;
    warn(`The state or log cannot be used, so requests are denied: ${visible(messageOf(error))}`);
  };
}
