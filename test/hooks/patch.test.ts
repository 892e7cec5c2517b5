import { expect, test } from "vitest";
import { filesInPatch } from "../../src/surfaces/hooks/patch.ts";
import { patchOf } from "./events.ts";

test.each([
  [
    "each header",
    patchOf("*** Add File: a", "+x", "*** Delete File: b", "*** Update File: c", "*** Move to: d"),
    "a,b,c,d",
  ],
  ["CRLF", patchOf("*** Add File: a b", "+x").replaceAll("\n", "\r\n"), "a b"],
  ["Unicode white space around a header", patchOf("\u0085\t\u3000*** Add File: a\u0085 "), "a"],
  ["a space that belongs to the name", patchOf("*** Add File:  a"), " a"],
  ["a header in added text", patchOf("*** Add File: a", "+*** Add File: b"), "a"],
  ["a here-document around it", `<<'EOF'\n${patchOf("*** Delete File: a")}\nEOF`, "a"],
])("%s", (_, patch, files) => {
  expect(filesInPatch(patch).join()).toBe(files);
});

test.each([
  ["no file", patchOf()],
  ["another machine", patchOf(" *** Environment ID: far", "*** Add File: a")],
  ["an unknown header", patchOf("*** Add File: a", "*** Copy to: b")],
  ["a header after a lone CR", patchOf("*** Add File: a", "+x\r*** Add File: b")],
  ["a CR in a name", patchOf("*** Add File: a\r/../../b")],
])("%s is refused", (_, patch) => {
  expect(() => filesInPatch(patch)).toThrow(/^The patch/);
});
