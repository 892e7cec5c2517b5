/** Defers work until its first use. Start-up time is mostly libraries and schemas that a given run never needs. */
export function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => {
    made ??= { value: make() };
    return made.value;
  };
}
