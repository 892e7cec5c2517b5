/** What the core may ask about files. `gate/real-disk.ts` answers from this machine; `verify` from a virtual one. */
export interface Disk {
  /** What is at an absolute path, without following a link in its last segment. Throws if that cannot be known. */
  inspect(path: string): DiskEntry | undefined;
  /** What a folder holds. Empty if it is no folder. Throws if that cannot be known. */
  list(folder: string): readonly { readonly name: string; readonly kind: DiskEntry["kind"] }[];
  /** What Git's own files say, read afresh for each line. Without it, nothing is ignored or tracked. */
  git?(): GitFacts | undefined;
}

export interface GitFacts {
  /** Whether the rules in the folder `top` and below it are sure to hide a path. */
  ignores(path: string, isFolder: boolean, top: string): boolean;
  tracks(path: string): boolean;
  /** What the ignore files that ripgrep reads say of a path. */
  searchRuling(path: string, isFolder: boolean): Ruling;
}

/** A path is `hidden` only if that is sure, and `shown` if a `!` line may bring it back. */
export type Ruling = "hidden" | "shown" | undefined;

export type DiskEntry = { readonly kind: "file" | "folder" } | { readonly kind: "link"; readonly target: string };

/** The top of the Git work tree that a folder is in. */
export function repositoryOf(folder: string, disk: Disk): string | undefined {
  if (disk.inspect(`${folder}/.git`)) return folder;
  return folder.includes("/") ? repositoryOf(folder.slice(0, folder.lastIndexOf("/")), disk) : undefined;
}
