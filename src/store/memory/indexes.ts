import type { Row, RowIndex } from "./table.ts";

/** For kinds that are listed or cleared by owner. */
export class OwnerIndex implements RowIndex {
  readonly #owners = new Map<string, Map<string, Row>>();

  get(owner: string, key: string): Row | undefined {
    return this.#owners.size === 0 ? undefined : this.#owners.get(owner)?.get(key);
  }

  set(row: Row): void {
    const rows = this.#owners.get(row.owner);
    if (rows === undefined) this.#owners.set(row.owner, new Map([[row.key, row]]));
    else rows.set(row.key, row);
  }

  delete(owner: string, key: string): void {
    const rows = this.#owners.get(owner);
    if (rows?.delete(key) && rows.size === 0) this.#owners.delete(owner);
  }

  ownedBy(owner: string): Row[] {
    return [...(this.#owners.get(owner)?.values() ?? [])];
  }

  all(): Row[] {
    return [...this.#owners.values()].flatMap((rows) => [...rows.values()]);
  }
}

/** For pending actions, whose keys seldom repeat. Most owners have one or two, which are not worth a map each. */
export class KeyIndex implements RowIndex {
  readonly #byKey = new Map<string, Row>();
  /** The rows whose key another owner had first. */
  readonly #others = new OwnerIndex();

  get(owner: string, key: string): Row | undefined {
    const row = this.#byKey.get(key);
    return row?.owner === owner ? row : this.#others.get(owner, key);
  }

  set(row: Row): void {
    this.#others.delete(row.owner, row.key);
    const holder = this.#byKey.get(row.key)?.owner ?? row.owner;
    if (holder === row.owner) this.#byKey.set(row.key, row);
    else this.#others.set(row);
  }

  delete(owner: string, key: string): void {
    if (this.#byKey.get(key)?.owner === owner) this.#byKey.delete(key);
    else this.#others.delete(owner, key);
  }

  ownedBy(owner: string): Row[] {
    return this.all().filter((row) => row.owner === owner);
  }

  all(): Row[] {
    return [...this.#byKey.values(), ...this.#others.all()].sort((a, b) => a.serial - b.serial);
  }
}
