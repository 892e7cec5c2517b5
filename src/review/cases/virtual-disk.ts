import type { Disk, DiskEntry } from "../../core/disk.ts";
import { fullPath, pathOf, segmentsOf, tidy } from "../../core/scopes/path-text.ts";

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

  list(folder: string): string[] {
    const paths = [...this.#entries.keys()].map(segmentsOf);
    return paths.flatMap((names) =>
      names.length > 1 && pathOf(names.slice(0, -1)) === tidy(folder) ? names.slice(-1) : [],
    );
  }
}
