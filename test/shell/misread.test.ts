// Apart from `differential.test.ts`, which runs these lines in Bash, so that mutation testing can use it.
import { expect, test } from "vitest";
import { folderWith, judgeWith } from "./judge.ts";
import { misread } from "./misread.ts";

const cwd = folderWith(["a", ".env", "sub/.env", "sub/tag"]);
const allow = "alpha cat bash read declare cd echo printf true false exit break shift command eval [".split(" ");
const judge = judgeWith({ allow, paths: { under: [cwd], except: ["**/.env"] } }, { cwd });

test.each(misread)("a line that the parser misreads is refused: %j", (line) => {
  expect(judge(line).verdict).toBe("else");
});
