import { once } from "../../once.ts";
import { type PathBounds, type PathOptions, pathBounds } from "../../scopes/path-bounds.ts";
import { expandBraces } from "../syntax/braces.ts";

/** A shell scope's `paths`, compiled. */
export interface Place {
  readonly bounds: PathBounds;
  /** The same bounds, by names alone. */
  readonly byName: () => PathBounds;
  readonly seesDisk: boolean;
  readonly own: PathOptions["own"];
  /** The segments of each `except` glob, with its choices spelled out. */
  readonly excepted: () => readonly (readonly string[])[];
}

export function placeOf(options: PathOptions, policyFolder: string): Place {
  return {
    bounds: pathBounds(options, policyFolder),
    byName: once(() => pathBounds({ ...options, resolve: false }, policyFolder)),
    own: options.own,
    seesDisk: options.resolve !== false,
    excepted: once(() =>
      (options.except ?? []).flatMap(expandBraces).map((glob) => glob.replace(/^\*\*\//, "").split("/")),
    ),
  };
}
