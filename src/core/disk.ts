/** What the core may ask about files. `gate/real-disk.ts` answers from this machine; `verify` from a virtual one. */
export interface Disk {
  /** What is at an absolute path, without following a link in its last segment. Throws if that cannot be known. */
  inspect(path: string): DiskEntry | undefined;
  /** What a folder holds. Empty if it is no folder. Throws if that cannot be known. */
  list(folder: string): readonly { readonly name: string; readonly kind: DiskEntry["kind"] }[];
}

export type DiskEntry = { readonly kind: "file" | "folder" } | { readonly kind: "link"; readonly target: string };
