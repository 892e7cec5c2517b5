import { Script } from "node:vm";
import { commandFirst } from "../cli/command-first.ts";
import QUICK_COMMANDS from "./quick-commands.json";

/** Where the bundles and their code caches lie: in the package's own folder, or inside the binary. */
export interface Shelf {
  bundle(name: string): Buffer;
  cache(name: string): Buffer | undefined;
}

const HEAD = Buffer.from("(function (module, exports, require) {");
const TAIL = Buffer.from("\n})");

/** V8 would copy a cache that does not start at a multiple of eight. */
const cacheStart = (textLength: number) => Math.ceil(textLength / 8) * 8;

/** V8 checks only a script's length against its cache, so ours starts with the script that it was made from. */
function compile(shelf: Shelf, filename: string): { text: Buffer; script: Script } {
  const source = shelf.bundle(filename);
  const cache = shelf.cache(filename);
  const end = HEAD.length + source.length;
  const length = end + TAIL.length;
  const fits = cache?.subarray(HEAD.length, end).equals(source) && cache.subarray(end, length).equals(TAIL);
  const text = cache && fits ? cache.subarray(0, length) : Buffer.concat([HEAD, source, TAIL]);
  const cachedData = fits ? cache?.subarray(cacheStart(length)) : undefined;
  return { text, script: new Script(text.toString(), { filename, cachedData }) };
}

/** Loads CommonJS bundles as `require` would, but with V8's code cache, which saves parsing and compiling them. */
export function bundleLoader(shelf: Shelf) {
  const loaded = new Map<string, { text: Buffer; script: Script; module: { exports: unknown } }>();

  function load(specifier: string): unknown {
    if (!specifier.startsWith("./")) return require(specifier);
    const name = specifier.slice("./".length);
    const known = loaded.get(name);
    if (known) return known.module.exports;
    const bundle = { ...compile(shelf, name), module: { exports: {} } };
    bundle.script.runInThisContext()(bundle.module, bundle.module.exports, load);
    loaded.set(name, bundle);
    return bundle.module.exports;
  }
  load.resolve = require.resolve;

  return {
    /** A quick command has a copy of the program without the other commands. A process loads only one copy. */
    runCommand(): void {
      const [command = ""] = commandFirst(process.argv.slice(2));
      load(QUICK_COMMANDS.includes(command) ? `./cli-${command}.cjs` : "./cli.cjs");
    },
    /** A cache for each loaded bundle, with all that its old cache held and all that has been compiled since. */
    caches: () =>
      [...loaded].map(([name, { text, script }]) => ({
        name,
        bytes: Buffer.concat([Buffer.concat([text], cacheStart(text.length)), script.createCachedData()]),
      })),
  };
}
