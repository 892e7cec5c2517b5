import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

function noticeOf(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  const texts = files.map((file) => readFileSync(join(folder, file), "utf8").trim());
  const text = texts.join("\n\n") || `By ${author?.name ?? author ?? "its authors"}. It ships no licence file.`;
  return `${name} ${version} (${license ?? "see below"})\n\n${text}`;
}

/** The licence of each package that one of the bundled files belongs to. */
export function notices(bundledFiles) {
  const folders = new Set(bundledFiles.flatMap((file) => file.match(PACKAGE_FOLDER)?.[0] ?? []));
  const sections = [
    "Remit bundles the packages below, each under its own licence.",
    ...[...folders].map(noticeOf).sort(),
  ];
  return `${sections.join(`\n\n${"-".repeat(80)}\n`)}\n`;
}
