import type { Disk, DiskEntry, GitFacts } from "../core/disk.ts";
import { keepLayout } from "../core/layouts.ts";

/** The disk as one request sees it. Its paths, roots and own files share most folders, so each is looked at once. */
export class DiskMemory implements Disk {
  readonly #disk: Disk;
  #seen: Map<string, DiskEntry | undefined> | undefined;

  constructor(disk: Disk) {
    this.#disk = disk;
  }

  inspect(path: string): DiskEntry | undefined {
    this.#seen ??= new Map();
    if (!this.#seen.has(path)) this.#seen.set(path, this.#disk.inspect(path));
    return this.#seen.get(path);
  }

  list(folder: string): ReturnType<Disk["list"]> {
    return this.#disk.list(folder);
  }

  git(): GitFacts | undefined {
    return this.#disk.git?.();
  }
}

keepLayout(DiskMemory);
