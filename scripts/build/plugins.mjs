import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";

/** `import text from "./file?raw"`, as Vite has it for the tests. */
export const rawText = {
  name: "raw-text",
  setup(bundler) {
    bundler.onResolve({ filter: /\?raw$/ }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path.slice(0, -"?raw".length)),
      suffix: "?raw",
    }));
    bundler.onLoad({ filter: /./ }, ({ path, suffix }) =>
      suffix === "?raw" ? { contents: readFileSync(path), loader: "text" } : undefined,
    );
  },
};

/** V8 parses JSON much sooner than it builds the same value from a literal. */
export const parsedSchema = {
  name: "parsed-schema",
  setup: (bundler) =>
    bundler.onLoad({ filter: /policy\.schema\.json$/ }, ({ path }) => {
      const text = JSON.stringify(JSON.parse(readFileSync(path, "utf8")));
      return { contents: `export default JSON.parse(${JSON.stringify(text)});` };
    }),
};

/** `import script from "./page.ts?browser"` gives that module and all that it imports, as the text of one script. */
export const browserScript = {
  name: "browser-script",
  setup(bundler) {
    bundler.onResolve({ filter: /\?browser$/ }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path.slice(0, -"?browser".length)),
      suffix: "?browser",
    }));
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path, suffix }) => {
      if (suffix !== "?browser") return undefined;
      // Not minified: whoever trusts a page with a key should be able to read it.
      const { outputFiles } = await build({ entryPoints: [path], bundle: true, format: "esm", write: false });
      return { contents: outputFiles[0].contents, loader: "text" };
    });
  },
};

/** Commander loads `child_process`, and with it `net` and the streams, for a feature that Remit does not use. */
export const lazyChildProcess = {
  name: "lazy-child-process",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      /node_modules.commander/.test(importer) ? { path, namespace: "lazy" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "lazy" }, ({ path }) => ({
      contents: `module.exports = new Proxy({}, { get: (_, key) => require("${path}")[key] });`,
    }));
  },
};
