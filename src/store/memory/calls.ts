import { CALL_LIFETIME, CALLS_PER_CALLER, type CallQuery, type CallRecord } from "../../core/state.ts";
import { survivors, totalCap } from "./fair-share.ts";

/** Holds one call after another. A new object for each would outlive the young heap, which made collecting it slow. */
class Slot {
  owner = "";
  weight = 0;
  expires = -Infinity;
  execution = 0;
  run = "";
  id: CallRecord["id"] = null;
  tool = "";
  open = false;
  standing: CallRecord["standing"];
  notes: CallRecord["notes"];

  get call(): CallRecord {
    const { execution, run, id, tool, open, standing, notes } = this;
    return { execution, run, id, tool, open, standing, notes };
  }

  set call(call: CallRecord) {
    ({ execution: this.execution, run: this.run, id: this.id, tool: this.tool } = call);
    ({ open: this.open, standing: this.standing, notes: this.notes } = call);
  }
}

const NO_CALL = new Slot().call;

/** Every allowed call lands here and few are looked up, so they go in one list, and are indexed only for a look-up. */
export class MemoryCalls {
  /** Oldest first. */
  readonly #slots: Slot[] = [];
  readonly #spare: Slot[] = [];
  #weight = 0;
  readonly #byOwner = new Map<string, Slot[]>();
  #indexed = 0;

  find(owner: string, run: string, query: CallQuery, now: number): CallRecord[] {
    const named =
      query === "all"
        ? this.#ownedBy(owner)
        : "id" in query
          ? this.#ownedBy(owner).filter(({ id }) => id === query.id)
          : this.#withExecution(owner, query.execution);
    return named.filter((slot) => slot.run === run && slot.expires > now).map(({ call }) => call);
  }

  add(owner: string, call: CallRecord, weight: number, now: number): void {
    const slot = this.#spare.pop() ?? new Slot();
    slot.owner = owner;
    slot.weight = weight;
    slot.expires = now + CALL_LIFETIME;
    slot.call = call;
    this.#slots.push(slot);
    this.#weight += weight;
  }

  /** Gives back a function that undoes it. */
  update(owner: string, call: CallRecord): () => void {
    const [slot = new Slot()] = this.#withExecution(owner, call.execution);
    const previous = slot.call;
    slot.call = call;
    return () => {
      slot.call = previous;
    };
  }

  /** Removes a run's calls, and gives back a function that puts them in again. */
  drop(owner: string, run: string): () => void {
    const owned = this.#ownedBy(owner);
    const dropped = owned.filter((slot) => slot.run === run).map((slot) => ({ slot, expires: slot.expires }));
    for (const { slot } of dropped) slot.expires = -Infinity;
    const rest = owned.filter((slot) => slot.run !== run);
    if (rest.length > 0) this.#byOwner.set(owner, rest);
    else this.#byOwner.delete(owner);
    return () => {
      for (const { slot, expires } of dropped) slot.expires = expires;
      this.#keep(() => true);
    };
  }

  /** Takes back the calls that were added after this execution. */
  undoAfter(execution: number): void {
    this.#keep((slot) => slot.execution <= execution);
  }

  /** Evicts, if that is due. */
  tidy(now: number): void {
    if (this.#weight <= totalCap(CALLS_PER_CALLER)) return;
    const stays = survivors(this.#slots, CALLS_PER_CALLER, now);
    this.#keep((_, index) => stays[index] === 1);
  }

  #keep(stays: (slot: Slot, index: number) => boolean): void {
    const slots = this.#slots;
    let count = 0;
    slots.forEach((slot, index) => {
      if (stays(slot, index)) {
        slots[count++] = slot;
        return;
      }
      this.#weight -= slot.weight;
      // A spare slot must not keep anything large alive.
      slot.call = NO_CALL;
      this.#spare.push(slot);
    });
    slots.length = count;
    this.#byOwner.clear();
    this.#indexed = 0;
  }

  #ownedBy(owner: string): readonly Slot[] {
    for (; this.#indexed < this.#slots.length; this.#indexed++) {
      const slot = this.#slots[this.#indexed] as Slot;
      const owned = this.#byOwner.get(slot.owner);
      if (owned === undefined) this.#byOwner.set(slot.owner, [slot]);
      else owned.push(slot);
    }
    return this.#byOwner.get(owner) ?? [];
  }

  #withExecution(owner: string, execution: number): Slot[] {
    const slot = this.#ownedBy(owner).findLast((slot) => slot.execution === execution);
    return slot === undefined ? [] : [slot];
  }
}
