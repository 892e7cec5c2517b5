import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

// The source loads a few of its own modules lazily, with `require`. The bundler resolves those; vitest leaves them to
// Node, which must be taught TypeScript.
const require = createRequire(import.meta.url);
require.extensions[".ts"] = (module, file) => {
  const { code } = require("esbuild").transformSync(readFileSync(file, "utf8"), { loader: "ts", format: "cjs" });
  module._compile(code, file);
};
