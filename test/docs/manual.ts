import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/cli.ts";

const FENCE = /^```(\w*)\n([\s\S]*?)^```$/gm;

const markdownIn = (folder: string) =>
  readdirSync(join(ROOT, folder)).flatMap((name) => (name.endsWith(".md") ? [join(folder, name)] : []));

export function readPage(page: string) {
  const text = readFileSync(join(ROOT, page), "utf8");
  const blocks = [...text.matchAll(FENCE)].map(({ 1: language, 2: code, index }) => {
    const line = text.slice(0, index).split("\n").length;
    return { page, place: `${page}:${line}`, language, code };
  });
  return { page, blocks, prose: text.replace(FENCE, "") };
}

export const PAGES = [...markdownIn("."), ...markdownIn("docs")].map(readPage);

export function blocksIn(...languages: string[]) {
  return PAGES.flatMap(({ blocks }) => blocks).filter(({ language }) => languages.includes(language));
}

export const isWholePolicy = (code: string) => code.startsWith("{") && /^ {2}"grants":/m.test(code);
