import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.ts";
import { PAGES, readPage } from "./manual.ts";

const links = PAGES.flatMap(({ page, prose }) =>
  [...prose.matchAll(/\]\((?!\w+:)([^)#\s]*)(?:#([^)]+))?\)/g)].map(([, path, anchor]) => ({
    page,
    target: path ? join(dirname(page), path) : page,
    anchor,
  })),
);

/** As GitHub names them. */
function anchorsOf(page: string) {
  return [...readPage(page).prose.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test("each link leads to a file, and to a heading in it", () => {
  const broken = links.filter(
    ({ target, anchor }) => !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test("the README links to each page of the manual", () => {
  const linked = links.filter(({ page }) => page === "README.md").map(({ target }) => target);
  expect(PAGES.map(({ page }) => page).filter((page) => page.startsWith("docs") && !linked.includes(page))).toEqual([]);
});

test("each file of the repository that a page names exists", () => {
  const named = PAGES.flatMap(({ page, prose }) =>
    [...prose.matchAll(/`(?:node )?((?:src|test|bench|scripts|examples|fixtures)\/[a-z\d./-]+)[` ]/g)].map(
      ([, path]) => ({
        page,
        path,
      }),
    ),
  );
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter(({ path }) => !existsSync(join(ROOT, path)))).toEqual([]);
});
