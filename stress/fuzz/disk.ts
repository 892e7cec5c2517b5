// Stands in for src/gate/real-disk.ts, so that no input leads to this machine's files.
import { VirtualDisk } from "../../src/review/cases/virtual-disk.ts";

export const realDisk = new VirtualDisk("/");
realDisk.put("/srv/app/src/a.ts", { kind: "file" });
realDisk.put("/srv/app/.env", { kind: "file" });
realDisk.put("/srv/app/out", { kind: "link", target: "/etc" });
