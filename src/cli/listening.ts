import { type Command, InvalidArgumentError } from "commander";
import { repeated } from "./options.ts";

/** The options of a command that serves HTTP. They make an `Address`. */
export function addListenOptions(command: Command, defaultPort: number): Command {
  return command
    .option("--host <address>", "listen on this address", parseHost, "127.0.0.1")
    .option("--port <number>", "listen on this port, or with 0 on any free one", parsePort, defaultPort)
    .option("--allow-host <name>", "also answer to this name in the Host header (repeatable)", repeated(parseHostName))
    .option("--allow-origin <url>", "also take requests from this site's pages (repeatable)", repeated(parseOrigin));
}

/** Resolves on the first SIGTERM or SIGINT. A second one ends the process at once. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    const stop = () => {
      process.off("SIGTERM", stop).off("SIGINT", stop);
      resolve();
    };
    process.on("SIGTERM", stop).on("SIGINT", stop);
  });
}

/** Node takes an empty address for every interface, which an unset variable in a script must not bring about. */
function parseHost(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It must be an address, such as 127.0.0.1 or 0.0.0.0.");
  return text;
}

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("It must be from 0 to 65535.");
  return Number(text);
}

function parseHostName(text: string): string {
  if (!/^[\w.-]+$/.test(text)) {
    throw new InvalidArgumentError("It must be a name without a port, like gate.example.com.");
  }
  return text;
}

function parseOrigin(text: string): string {
  const origin = URL.parse(text)?.origin ?? "null";
  if (origin === "null") throw new InvalidArgumentError("It must be an origin, like https://app.example.com.");
  return origin;
}
