// Many build tools empty the folder that they write to. They are too many for the table, but name the flag alike.
import type { Miss } from "../../scopes/scope.ts";
import { type Cwd, type Files, strictestOf } from "../files/files.ts";
import { holdsCwd, judgeOwnFiles } from "../files/folders.ts";
import type { Call } from "./call.ts";

const OUTPUT_FLAG = /^(?:-[od]|--(?:[a-z]+-)?(?:out|dest|dist)[\w-]*)(?:=(.*))?$/s;

/** Refuses an output folder that holds Remit's own files. `--outDir .` is common, and passes. */
export function judgeOutputs(call: Call, cwd: Cwd, files: Files): Miss | undefined {
  const outputs = call.words.flatMap(({ text }, at) => {
    const flag = OUTPUT_FLAG.exec(text);
    return flag ? (flag[1] ?? call.words[at + 1]?.text ?? []) : [];
  });
  if (outputs.length === 0 || cwd === undefined || !files.place) return undefined;
  const unplaced = new Set(call.fieldsAs("maybe").map(({ text }) => text));
  const folders = outputs.filter((path) => unplaced.has(path) && !holdsCwd(path, cwd) && files.has(path, cwd));
  return strictestOf(folders, (path) => judgeOwnFiles(path, cwd, files));
}
