import { cpSync } from "node:fs";
import { join } from "node:path";
import { ROOT, scratchFolder } from "../support/cli.ts";

/** A project outside the checkout whose only package is a copy of this build. */
export function projectWithRemit(files: Record<string, unknown> = {}) {
  const project = scratchFolder(files);
  const installed = join(project, "node_modules/remit-gate");
  cpSync(join(ROOT, "package.json"), join(installed, "package.json"));
  const isBinary = (path: string) => /dist.(remit|remit\.exe|release)$/.test(path);
  cpSync(join(ROOT, "dist"), join(installed, "dist"), { recursive: true, filter: (path) => !isBinary(path) });
  return { project, dist: join(installed, "dist") };
}
