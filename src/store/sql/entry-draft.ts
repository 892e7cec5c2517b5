import type { Json } from "../../core/json.ts";
import type { Effect, EntryKind } from "../../core/state.ts";
import { jsonText } from "../../wire/json-writer.ts";
import { hashedName, type Name, nameOf } from "./names.ts";
import type { EntryChanges, Shelf, StoredRows } from "./rows.ts";

type EntryEffect = Extract<Effect, { kind: EntryKind }>;
type Put = Extract<Effect, { type: "put" }>;

interface ShelfDraft extends Shelf {
  cleared: boolean;
  /** In the order of their last write. `undefined` is a deletion. */
  readonly written: Map<Name, Put | undefined>;
}

export class EntryDraft {
  readonly #shelves = new Map<EntryKind, Map<string, ShelfDraft>>();
  /** A counter that is used up is read by every line of a batch, and never written. */
  readonly #parsed = new Map<Name, Shelf & { readonly value: Json }>();
  #lastKey: { readonly text: string; readonly name: Name } | undefined;

  constructor(
    private readonly now: number,
    private readonly stored: StoredRows,
  ) {}

  get(kind: EntryKind, ownerText: string, keyText: string): Json | undefined {
    const shelf = this.#shelves.get(kind)?.get(ownerText);
    const key = this.#key(keyText);
    if (shelf && (shelf.cleared || shelf.written.has(key))) return this.#live(shelf.written.get(key))?.value;
    const owner = shelf?.owner ?? nameOf(ownerText);
    const parsed = this.#parsed.get(key);
    if (parsed?.kind === kind && parsed.owner === owner) return parsed.value;
    const text = this.stored.entry({ kind, owner, key });
    if (text === undefined) return undefined;
    const value: Json = JSON.parse(text);
    this.#parsed.set(key, { kind, owner, value });
    return value;
  }

  list(kind: EntryKind, ownerText: string): Json[] {
    const { owner, cleared, written } = this.#shelf(kind, ownerText);
    const stored = cleared ? [] : this.stored.entries({ kind, owner });
    const values = stored.filter((row) => !written.has(row.key)).map((row): Json => JSON.parse(row.value));
    for (const put of written.values()) if (put && this.#live(put)) values.push(put.value);
    return values;
  }

  apply(effect: EntryEffect): void {
    const shelf = this.#shelf(effect.kind, effect.owner);
    if (effect.type === "clear") {
      shelf.cleared = true;
      shelf.written.clear();
    } else {
      const key = this.#key(effect.key);
      shelf.written.delete(key);
      shelf.written.set(key, effect.type === "put" ? effect : undefined);
    }
  }

  changes(): EntryChanges {
    const changes: EntryChanges = { cleared: [], deleted: [], put: [] };
    for (const shelves of this.#shelves.values()) {
      for (const { kind, owner, cleared, written } of shelves.values()) {
        if (cleared) changes.cleared.push({ kind, owner });
        for (const [key, put] of written) {
          if (put) {
            const expires = Math.min(put.expires, Number.MAX_SAFE_INTEGER);
            changes.put.push({ kind, owner, key, expires, weight: put.weight, value: jsonText(put.value) });
          } else changes.deleted.push({ kind, owner, key });
        }
      }
    }
    return changes;
  }

  #live(put: Put | undefined): Put | undefined {
    return put && put.expires > this.now ? put : undefined;
  }

  /** A key is mostly read and then written, so remembering one halves the hashing. */
  #key(text: string): Name {
    if (this.#lastKey?.text !== text) this.#lastKey = { text, name: hashedName(text) };
    return this.#lastKey.name;
  }

  #shelf(kind: EntryKind, owner: string): ShelfDraft {
    const shelves = this.#shelves.get(kind) ?? new Map<string, ShelfDraft>();
    const shelf = shelves.get(owner) ?? { kind, owner: nameOf(owner), cleared: false, written: new Map() };
    this.#shelves.set(kind, shelves.set(owner, shelf));
    return shelf;
  }
}
