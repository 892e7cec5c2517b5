import { isObject, type Json, member, sameJson } from "../core/json.ts";
import type { Caller } from "../core/request.ts";
import type { LockedSource } from "../policy/lock.ts";
import { type Source, shapingSettings } from "../policy/source.ts";
import { describeFailure, discoveryLimit, openSource, withinTime } from "./open.ts";
import { Secrets } from "./secrets.ts";
import { fillHeaders } from "./values.ts";

interface DiscoverOptions {
  readonly folder: string;
  /** For a source that will not describe itself without a caller's headers. */
  readonly caller: Caller | undefined;
  readonly signal: AbortSignal;
}

type Discovered = { readonly locked: LockedSource; readonly skipped: Readonly<Record<string, string>> };

/** Enough for the cause above a stack trace. */
const LINES_SHOWN = 30;

/** Asks a source for all of its definitions. A failure's message ends with what a child server last wrote. */
export async function discoverSource(source: Source, { folder, caller, signal }: DiscoverOptions): Promise<Discovered> {
  const secrets = new Secrets();
  let output: string[] = [];
  try {
    const opening = {
      folder,
      secrets,
      headers: fillHeaders(source.headers, caller, secrets),
      headerNames: [...source.headers.keys()],
      timeout: source.timeout,
      warn(line: string) {
        output = [...output.slice(1 - LINES_SHOWN), line];
      },
      changed() {},
      lost() {},
    };
    const limit = discoveryLimit(source);
    const connection = await withinTime(limit, signal, (each) => openSource(source, opening, each));
    const { tools, skipped } = await withinTime(limit, signal, (each) => connection.discover(each)).finally(
      connection.close,
    );
    const locked = { settings: shapingSettings(source), tools: Object.fromEntries(tools) };
    return secrets.redact({ locked, skipped: Object.fromEntries(skipped) });
  } catch (error) {
    throw new Error(secrets.redact([`${describeFailure(error)}.`, ...output].join("\n")));
  }
}

export type Difference = { readonly at: string; readonly was?: Json | undefined; readonly now?: Json | undefined };

export type Changes = {
  readonly new: readonly string[];
  readonly changed: readonly { readonly tool: string; readonly differences: readonly Difference[] }[];
  readonly gone: readonly string[];
};

export function changesBetween(before: LockedSource | undefined, after: LockedSource | undefined): Changes {
  const [was, now] = [before?.tools ?? {}, after?.tools ?? {}];
  const names = Object.keys(now).sort();
  const changed = names
    .filter((tool) => Object.hasOwn(was, tool))
    .map((tool) => ({ tool, differences: differences(member(was, tool), member(now, tool), []) }));
  return {
    new: names.filter((tool) => !Object.hasOwn(was, tool)),
    changed: changed.filter((each) => each.differences.length > 0),
    gone: Object.keys(was).filter((tool) => !Object.hasOwn(now, tool)),
  };
}

function differences(was: Json | undefined, now: Json | undefined, path: readonly string[]): Difference[] {
  if (isObject(was) && isObject(now)) {
    const keys = [...new Set([...Object.keys(was), ...Object.keys(now)])].sort();
    return keys.flatMap((key) => differences(member(was, key), member(now, key), [...path, key]));
  }
  return sameJson(was, now) ? [] : [{ at: path.join("."), was, now }];
}
