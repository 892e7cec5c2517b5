import type { Disk, DiskEntry } from "../../core/disk.ts";
import { fullPath, pathOf, segmentsOf, tidy } from "../../core/scopes/path-text.ts";
import type { LoadedPolicy } from "../../policy/load.ts";
import { pathSpecs } from "../../policy/path-specs.ts";

/** The disk that a scenario runs on. It holds only what is put on it, and the folders that lead there. */
export class VirtualDisk implements Disk {
  readonly #entries = new Map<string, DiskEntry>();
  readonly #folder: string;

  /** Relative paths start at `folder`. */
  constructor(folder: string) {
    this.#folder = folder;
  }

  put(path: string, entry: DiskEntry): void {
    const segments = segmentsOf(tidy(fullPath(path, this.#folder)));
    for (let length = 1; length < segments.length; length++) {
      const parent = pathOf(segments.slice(0, length));
      if (!this.#entries.has(parent)) this.#entries.set(parent, { kind: "folder" });
    }
    this.#entries.set(pathOf(segments), entry);
  }

  inspect(path: string): DiskEntry | undefined {
    return this.#entries.get(tidy(path));
  }

  list(folder: string): ReturnType<Disk["list"]> {
    return [...this.#entries].flatMap(([path, { kind }]) => {
      const [name = "", ...above] = segmentsOf(path).reverse();
      return above.length > 0 && pathOf(above.reverse()) === tidy(folder) ? { name, kind } : [];
    });
  }
}

/** The disk on which a policy is tried: each of its roots exists, and is empty. */
export function emptyRoots({ document, folder }: LoadedPolicy): VirtualDisk {
  const disk = new VirtualDisk(folder);
  for (const root of pathSpecs(document).flatMap(({ spec }) => spec.under)) disk.put(root, { kind: "folder" });
  return disk;
}
