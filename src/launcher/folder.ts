import { readFileSync } from "node:fs";
import type { Shelf } from "./bundles.ts";

/** A cache is code, so it lies beside the code and nowhere else. It fits only the build of Node that made it. */
export const CACHE_FOLDER = `${__dirname}/cache-${process.version}-${process.platform}-${process.arch}`;

export const packageFolder: Shelf = {
  bundle: (name) => readFileSync(`${__dirname}/${name}`),
  cache(name) {
    try {
      return readFileSync(`${CACHE_FOLDER}/${name}.v8`);
    } catch {
      return undefined;
    }
  },
};
