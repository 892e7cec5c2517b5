import { pathOf, segmentsOf } from "../../scopes/path-text.ts";
import type { Cwd, Files } from "../files/files.ts";

/** Programs whose makers own the npm package of that name. For most others it is a stranger's, or free to take. */
const OWN_PACKAGES = `@biomejs/biome astro ava browserify c8 concurrently copyfiles cross-env cspell cypress depcheck dprint
  esbuild eslint grunt gulp jasmine jest jsdoc karma knip lerna lint-staged madge markdownlint-cli2 mkdirp mocha next node
  nodemon npm npm-run-all nuxt nx nyc oxlint parcel playwright pnpm prettier prisma publint pyright react-scripts rimraf
  rolldown rollup sass shx standard storybook stylelint svelte-check tailwindcss tap tape terser ts-node tsc tsd tsdown tsup
  tsx turbo typedoc vite vite-node vitepress vitest vue-tsc webpack webpack-cli xo yarn`;

/** Whether `npx WORD` runs what the word seems to name. To npx, `user/repo` is a repository on GitHub, and no path. */
export function isKnownPackage(word: string, cwd: Cwd, files: Files): boolean {
  if (/^(\.{0,2}|node_modules\/\.bin)\//.test(word) || OWN_PACKAGES.split(/\s+/).includes(word)) return true;
  return isInstalled(word, cwd, files);
}

/** Whether a `node_modules` at or above the folder has that program or scoped package. */
export function isInstalled(word: string, cwd: Cwd, { disk }: Files): boolean {
  if (disk === undefined || cwd === undefined || !/^(@\w[\w.-]*\/)?\w[\w.-]*$/.test(word)) return false;
  const installed = word.startsWith("@") ? word : `.bin/${word}`;
  return segmentsOf(cwd).some((_, at, names) =>
    disk.inspect(pathOf([...names.slice(0, at + 1), "node_modules", installed])),
  );
}
