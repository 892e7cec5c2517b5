import { addTo } from "../../core/lists.ts";
import { CALL_LIFETIME, CALLS_PER_CALLER, type CallQuery, type CallRecord } from "../../core/state.ts";
import { Slot, Slots } from "./slots.ts";
import type { Undo } from "./table.ts";

class CallSlot extends Slot {
  execution = 0;
  run = "";
  id: CallRecord["id"] = null;
  tool = "";
  open = false;
  standing: CallRecord["standing"] = undefined;
  notes: CallRecord["notes"] = undefined;

  get call(): CallRecord {
    const { execution, run, id, tool, open, standing, notes } = this;
    return { execution, run, id, tool, open, standing, notes };
  }

  set call(call: CallRecord) {
    this.execution = call.execution;
    this.run = call.run;
    this.id = call.id;
    this.tool = call.tool;
    this.open = call.open;
    this.standing = call.standing;
    this.notes = call.notes;
  }

  empty(): void {
    this.owner = this.run = this.id = "";
    this.notes = undefined;
  }
}

/** Every allowed call lands here and few are looked up, so they are indexed only for a look-up. */
export class MemoryCalls {
  readonly slots = new Slots(
    () => new CallSlot(),
    CALLS_PER_CALLER,
    () => this.#forgetIndex(),
  );
  readonly #byOwner = new Map<string, CallSlot[]>();
  #indexed = 0;

  constructor(private readonly undo: Undo) {}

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
    this.slots.add(owner, weight, now + CALL_LIFETIME).call = call;
  }

  update(owner: string, call: CallRecord): void {
    for (const slot of this.#withExecution(owner, call.execution)) {
      const previous = slot.call;
      slot.call = call;
      this.undo.push(() => {
        slot.call = previous;
      });
    }
  }

  drop(owner: string, run: string): void {
    const rest: CallSlot[] = [];
    for (const slot of this.#ownedBy(owner)) {
      if (slot.run === run) this.undo.push(slot.remove());
      else rest.push(slot);
    }
    if (rest.length > 0) this.#byOwner.set(owner, rest);
    else this.#byOwner.delete(owner);
  }

  #ownedBy(owner: string): readonly CallSlot[] {
    const { used } = this.slots;
    for (; this.#indexed < used.length; this.#indexed++) {
      const slot = used[this.#indexed] as CallSlot;
      addTo(this.#byOwner, slot.owner, slot);
    }
    return this.#byOwner.get(owner) ?? [];
  }

  #withExecution(owner: string, execution: number): CallSlot[] {
    const slot = this.#ownedBy(owner).findLast((slot) => slot.execution === execution);
    return slot === undefined ? [] : [slot];
  }

  #forgetIndex(): void {
    this.#byOwner.clear();
    this.#indexed = 0;
  }
}
