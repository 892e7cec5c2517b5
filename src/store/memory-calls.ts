import { CALL_LIFETIME, type CallQuery, type CallRecord } from "../core/state.ts";
import { type Caps, type Shelf, Shelves } from "./memory-shelves.ts";

/** Every allowed call lands here and few are looked up, so they go in plain lists, oldest first, with no index. */
class CallShelf implements Shelf {
  calls: CallRecord[] = [];
  expiries: number[] = [];
  weights: number[] = [];
  weight = 0;

  trim(weight: number, now: number): void {
    const { calls, expiries, weights } = this;
    let count = 0;
    while (
      count < calls.length &&
      ((expiries[count] ?? 0) <= now || (this.weight > weight && count < calls.length - 1))
    ) {
      this.weight -= weights[count++] ?? 0;
    }
    calls.splice(0, count);
    expiries.splice(0, count);
    weights.splice(0, count);
  }

  indexOf(execution: number): number {
    return this.calls.findLastIndex((call) => call.execution === execution);
  }
}

export class MemoryCalls {
  readonly #shelves: Shelves<CallShelf>;

  constructor(caps: Caps) {
    this.#shelves = new Shelves(() => new CallShelf(), caps);
  }

  find(owner: string, run: string, query: CallQuery, now: number): CallRecord[] {
    const shelf = this.#shelves.find(owner);
    if (shelf === undefined) return [];
    const isLive = (call: CallRecord | undefined, index: number) =>
      call?.run === run && (shelf.expiries[index] ?? 0) > now;
    if (query === "all") return shelf.calls.filter(isLive);
    if ("id" in query) return shelf.calls.filter((call, index) => call.id === query.id && isLive(call, index));
    const index = shelf.indexOf(query.execution);
    return isLive(shelf.calls[index], index) ? shelf.calls.slice(index, index + 1) : [];
  }

  add(owner: string, call: CallRecord, weight: number, now: number): void {
    const shelf = this.#shelves.open(owner);
    shelf.calls.push(call);
    shelf.expiries.push(now + CALL_LIFETIME);
    shelf.weights.push(weight);
    this.#shelves.changed(owner, shelf, weight, now);
  }

  /** Gives back the record that it replaced. */
  update(owner: string, call: CallRecord): CallRecord | undefined {
    const shelf = this.#shelves.find(owner);
    const index = shelf?.indexOf(call.execution) ?? -1;
    return index === -1 ? undefined : shelf?.calls.splice(index, 1, call)[0];
  }

  /** Removes the calls that match, and gives back a function that puts them in again. */
  drop(owner: string, matches: (call: CallRecord) => boolean, now: number): () => void {
    const shelf = this.#shelves.find(owner);
    if (shelf === undefined) return () => {};
    const { calls, expiries, weights, weight } = shelf;
    const dropped = calls.map(matches);
    const isKept = (_: unknown, index: number) => !dropped[index];
    const replace = (target: CallShelf, lists: Pick<CallShelf, "calls" | "expiries" | "weights">, total: number) =>
      this.#shelves.changed(owner, Object.assign(target, lists), total - target.weight, now);
    const kept = { calls: calls.filter(isKept), expiries: expiries.filter(isKept), weights: weights.filter(isKept) };
    replace(
      shelf,
      kept,
      kept.weights.reduce((sum, one) => sum + one, 0),
    );
    return () => replace(this.#shelves.open(owner), { calls, expiries, weights }, weight);
  }
}
