import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";

const rawText = {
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

if (existsSync("scripts/generate-meta-schemas.mjs")) await import("./generate-meta-schemas.mjs");

await build({
  entryPoints: { remit: "src/cli/main.ts", ...(existsSync("src/index.ts") && { index: "src/index.ts" }) },
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  bundle: true,
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  external: ["@photostructure/sqlite", "pg-native"],
  plugins: [rawText],
  logLevel: "warning",
});
