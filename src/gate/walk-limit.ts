/** No timer fires during a walk of the disk, and some hosts run the call when a hook is late. */
export const WALK_SECONDS = 5;

/** Starts a walk's time. Gives the test of whether it is up. */
export function startWalk(): () => boolean {
  const deadline = performance.now() + WALK_SECONDS * 1000;
  return () => performance.now() >= deadline;
}
