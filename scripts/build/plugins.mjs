import { readFileSync } from "node:fs";
import { resolve } from "node:path";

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

/** Leaves out the other commands, which are the files that `cli/main.ts` imports on demand. */
export const onlyCommand = (command) => ({
  name: "only-command",
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\// }, ({ path, kind, importer }) => {
      const isCommand = kind === "dynamic-import" && importer === resolve("src/cli/main.ts");
      return isCommand && path !== `./${command}.ts` ? { path, external: true } : undefined;
    });
  },
});
