import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { librarySplitter } from "./libraries.mjs";
import { browserScript, lazyChildProcess, parsedSchema, rawText } from "./plugins.mjs";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const { exports, optionalDependencies, peerDependencies } = readJson("package.json");

const READ_BY_HOOKS = ["lib-unbash"];

const COMMON = {
  bundle: true,
  platform: "node",
  target: "node20.19",
  mainFields: ["module", "main"],
  external: [...Object.keys({ ...optionalDependencies, ...peerDependencies }), "pg-native"],
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  // Code that the launcher compiles has no `import()`. It becomes a `require` in a promise.
  supported: { "dynamic-import": false },
  // Reading a bundle is much of the start. Names stay, for stack traces and profiles.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: "none",
  metafile: true,
  logLevel: "warning",
};

/** Adapters come in both formats, so that each meets the copy of its framework that the application loaded. */
function buildAdapters(format, extension) {
  const sharedIndex = {
    name: "shared-index",
    setup: (bundler) =>
      bundler.onResolve({ filter: /^\.\.\/index\.ts$/ }, () => ({ path: `../index${extension}`, external: true })),
  };
  const names = readdirSync("src/adapters").filter((file) => `./${file.slice(0, -3)}` in exports);
  return build({
    ...COMMON,
    entryPoints: names.map((name) => `src/adapters/${name}`),
    format,
    outdir: "dist/adapters",
    outExtension: { ".js": extension },
    supported: {},
    plugins: [sharedIndex],
  });
}

/** esbuild escapes strings but not regexes, and one wide character doubles the text that Node must decode at start. */
function escapeWideCharacters(file) {
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  writeFileSync(file, readFileSync(file, "utf8").replace(/(?<!\\)[\u0080-\ud7ff\ue000-\uffff]/g, escaped));
}

/** esbuild wraps all that is imported on demand, which turns its constants into variables. So this import is static. */
function programWithOnly(command) {
  return `import { define } from "./${command}.ts";
    import { runProgram } from "./program.ts";
    runProgram({ ${command}: async () => ({ define }) });`;
}

/** Writes every bundle, and gives the paths of all files that went into them. */
export async function buildBundles() {
  const libraries = librarySplitter();
  const plugins = [rawText, parsedSchema, browserScript, lazyChildProcess, libraries.plugin];
  const quickCommands = readJson("src/launcher/quick-commands.json");
  const ours = await Promise.all([
    ...quickCommands.map((command) =>
      build({
        ...COMMON,
        // Here even the names go. The same program with names is `cli.cjs`.
        minifyIdentifiers: true,
        stdin: { contents: programWithOnly(command), resolveDir: "src/cli" },
        outdir: undefined,
        outfile: `dist/cli-${command}.cjs`,
        plugins,
      }),
    ),
    build({
      ...COMMON,
      entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts" },
      plugins,
    }),
    build({ ...COMMON, entryPoints: ["remit", "binary", "warm-up"].map((name) => `src/launcher/${name}.ts`) }),
    buildAdapters("cjs", ".cjs"),
    buildAdapters("esm", ".js"),
  ]);
  for (const command of quickCommands) escapeWideCharacters(`dist/cli-${command}.cjs`);
  const theirs = await Promise.all(
    libraries.entries().map(({ name, contents }) =>
      build({
        ...COMMON,
        minifyIdentifiers: READ_BY_HOOKS.includes(name),
        stdin: { contents, resolveDir: "." },
        outdir: undefined,
        outfile: `dist/${name}.cjs`,
      }),
    ),
  );
  // One copy of the library serves both module systems.
  writeFileSync("dist/index.js", 'export * from "./index.cjs";\n');
  return [...ours, ...theirs].flatMap(({ metafile }) => Object.keys(metafile.inputs));
}
