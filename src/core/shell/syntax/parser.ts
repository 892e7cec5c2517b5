import { once } from "../../once.ts";

/** Loaded when the first line is judged, so that a policy without a shell scope does not pay for it. */
export const unbash = once(() => require("unbash") as typeof import("unbash"));
