/** The links that a line makes. The disk does not show them yet, so a path through one cannot be followed. */
export class NewLinks {
  /** Counts commands, to tell the one that makes a link from those that use it. */
  #command = 0;
  #hasGlob = false;
  readonly #paths: { readonly path: string; readonly command: number }[] = [];
  readonly #makers = new Map<string, number>();

  nextCommand(): void {
    this.#command++;
  }

  noteLink(name: string): void {
    this.#makers.set(name.toLowerCase(), this.#command);
  }

  notePath(path: string): void {
    this.#paths.push({ path, command: this.#command });
  }

  noteGlob(): void {
    this.#hasGlob = true;
  }

  /** Asked last, since parts of a line can run side by side. */
  mayBeUsed(): boolean {
    if (this.#makers.size === 0) return false;
    if (this.#hasGlob || this.#makers.has(".") || this.#makers.has("..")) return true;
    return this.#paths.some(({ path, command }) =>
      path.split("/").some((name) => (this.#makers.get(name.toLowerCase()) ?? command) !== command),
    );
  }
}
