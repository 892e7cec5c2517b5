// Each library that Remit's source imports gets a bundle of its own, `dist/lib-NAME.cjs`, which is read when it is
// first needed. So a new library costs nothing at start.
import { isBuiltin } from "node:module";

/** Needed by every start, so they stay in the importing bundle, where their unused parts are dropped. */
const INLINE = /^(commander|zod|fastest-levenshtein|ajv\/dist\/runtime)\b/;

/** Packages that share classes share a bundle: a scope is one family, and so are `hono` and `@hono/…`. */
const familyOf = (specifier) =>
  specifier
    .replace(/^@/, "")
    .split("/")[0]
    .replace(/^ajv-.*/, "ajv");

export function librarySplitter() {
  /** For each family, the file behind each key of its bundle. */
  const families = new Map();

  async function divert(bundler, { path, kind, importer, resolveDir, pluginData }) {
    if (pluginData || importer.includes("node_modules") || isBuiltin(path) || INLINE.test(path)) return undefined;
    const { external, errors, path: file } = await bundler.resolve(path, { kind, resolveDir, pluginData: true });
    if (external || errors.length > 0) return undefined;
    const key = `${kind === "require-call" ? "require" : "import"} ${path}`;
    const family = familyOf(path);
    families.set(family, { ...families.get(family), [key]: file });
    return { path: key, namespace: kind === "require-call" ? "library" : "library-esm" };
  }

  const plugin = {
    name: "split-libraries",
    setup(bundler) {
      bundler.onResolve({ filter: /./, namespace: "library-esm" }, ({ path }) => ({ path, namespace: "library" }));
      bundler.onResolve({ filter: /./, namespace: "library" }, ({ path }) => ({ path, external: true }));
      bundler.onResolve({ filter: /^[@a-z]/, namespace: "file" }, (request) => divert(bundler, request));
      bundler.onLoad({ filter: /./, namespace: "library" }, ({ path: key }) => ({
        contents: `module.exports = require("./lib-${familyOf(key.split(" ")[1])}.cjs")["${key}"]();`,
      }));
      // Without this step a default import would get the whole of a module that was ESM before it was bundled.
      bundler.onLoad({ filter: /./, namespace: "library-esm" }, ({ path: key }) => ({
        contents: `export * from "${key}"; export { default } from "${key}";`,
      }));
    },
  };

  /** The source of each library bundle, once the plugin has seen the imports. */
  function entries() {
    return [...families].map(([family, files]) => {
      const lines = Object.entries(files).map(
        ([key, file]) => `exports["${key}"] = () => require(${JSON.stringify(file)});`,
      );
      return { name: `lib-${family}`, contents: lines.sort().join("\n") };
    });
  }

  return { plugin, entries };
}
