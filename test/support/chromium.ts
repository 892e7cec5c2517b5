import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** Undefined if there is no such browser on the PATH. */
export const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find(existsSync);
