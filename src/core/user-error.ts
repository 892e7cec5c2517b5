/** A mistake in usage, a file or the environment. The command prints the message alone, and exits with 2. */
export class UserError extends Error {
  override name = "UserError";
}
