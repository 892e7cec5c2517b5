import { Script } from "node:vm";

/** Where the bundles and their code caches lie: in the package's own folder, or inside the binary. */
export interface Shelf {
  bundle(name: string): Buffer;
  cache(name: string): Buffer | undefined;
}

/**
 * Loads CommonJS bundles as `require` would, but with V8's code cache, which saves parsing and compiling them.
 * V8 checks only a source's length against its cache, so ours starts with the source that it was made from.
 */
export function bundleLoader(shelf: Shelf) {
  const loaded = new Map<string, { source: Buffer; script: Script; module: { exports: unknown } }>();

  function compile(name: string) {
    const source = shelf.bundle(name);
    const cache = shelf.cache(name);
    const cachedData = cache?.subarray(0, source.length).equals(source) ? cache.subarray(source.length) : undefined;
    const code = `(function (module, exports, require) {${source}\n})`;
    return { source, script: new Script(code, { filename: name, cachedData }), module: { exports: {} } };
  }

  function load(specifier: string): unknown {
    if (!specifier.startsWith("./")) return require(specifier);
    const name = specifier.slice("./".length);
    const known = loaded.get(name);
    if (known) return known.module.exports;
    const bundle = compile(name);
    bundle.script.runInThisContext()(bundle.module, bundle.module.exports, load);
    loaded.set(name, bundle);
    return bundle.module.exports;
  }

  return {
    runCommand: () => load("./cli.cjs"),
    /** A cache for each loaded bundle, with all that its old cache held and all that has been compiled since. */
    caches: () =>
      [...loaded].map(([name, { source, script }]) => ({
        name,
        bytes: Buffer.concat([source, script.createCachedData()]),
      })),
  };
}
