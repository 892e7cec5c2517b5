// Gathers the container's files in the given folder: `root` is the image, and `state` its one writable place.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { binaryNotices } from "./build/binary.mjs";
import { copyUnder, linkedLibraries } from "./build/programs.mjs";

const root = join(process.argv[2], "root");
mkdirSync(join(process.argv[2], "state"), { recursive: true });
for (const path of ["dist/remit", "policy.json", "fixtures", ...["policy.lock.json"].filter(existsSync)]) {
  cpSync(path, join(root, "app", basename(path)), { recursive: true });
}
writeFileSync(join(root, "app/NOTICES.txt"), binaryNotices());
copyUnder(root, linkedLibraries("dist/remit"));
// Debian's notices for the C and C++ runtimes.
copyUnder(root, ["libc6", "libstdc++6"].map((name) => `/usr/share/doc/${name}/copyright`).filter(existsSync));
execFileSync("chmod", ["-R", "a+rX", root]);
