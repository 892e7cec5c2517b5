import { inertMarkup } from "../core/text.ts";

export interface TestSuite {
  readonly name: string;
  readonly cases: readonly {
    readonly name: string;
    readonly line?: number | undefined;
    readonly failure?: string | undefined;
    readonly skipped?: string | undefined;
  }[];
}

/** Results in the JUnit XML that CI systems read. A suite's name is its file. */
export function junitXml(suites: readonly TestSuite[]): string {
  const lines = suites.flatMap(({ name: file, cases }) => [
    `  <testsuite name="${xml(file)}" ${counts(cases)}>`,
    ...cases.map(({ name, line, failure, skipped }) => {
      const place = `file="${xml(file)}"${line ? ` line="${line}"` : ""}`;
      const start = `    <testcase name="${xml(name)}" classname="${xml(file)}" ${place}`;
      if (failure === undefined) {
        return skipped ? `${start}><skipped message="${xml(skipped)}"/></testcase>` : `${start}/>`;
      }
      const [headline = ""] = failure.split("\n");
      return `${start}><failure message="${xml(headline)}">${failure.split("\n").map(xml).join("\n")}</failure></testcase>`;
    }),
    "  </testsuite>",
  ]);
  const all = suites.flatMap(({ cases }) => cases);
  const head = ['<?xml version="1.0" encoding="UTF-8"?>', `<testsuites ${counts(all)}>`];
  return [...head, ...lines, "</testsuites>\n"].join("\n");
}

function counts(cases: TestSuite["cases"]): string {
  const count = (key: "failure" | "skipped") => cases.filter((item) => item[key] !== undefined).length;
  return `tests="${cases.length}" failures="${count("failure")}" skipped="${count("skipped")}"`;
}

function xml(text: string): string {
  return inertMarkup(text).replace(/[\ufffe\uffff]/g, "\ufffd");
}
