import type { OpenapiSettings } from "../../policy/source-shape.ts";
import { type Call, type Connection, NotSent, type Opening } from "../connection.ts";
import { HttpStatus, httpUrl, locate, readDocument, send, toReply } from "../http.ts";
import { fill } from "../values.ts";
import { loadDescription } from "./document.ts";
import { defineOperations, type Operation } from "./operations.ts";
import { buildRequest } from "./request.ts";

export function openOpenapi(settings: OpenapiSettings, opening: Opening): Connection {
  const { headers, headerNames, secrets } = opening;
  const location = locate(fill("spec", settings.spec, secrets), opening.folder);
  const ownUrl = settings.url === undefined ? undefined : httpUrl(fill("url", settings.url, secrets));

  /** A description often lies on another host than its API, and that host has no claim to the API's headers. */
  async function read(url: URL, signal: AbortSignal): Promise<string> {
    try {
      return await readDocument(url, url.origin === ownUrl?.origin ? headers : {}, signal);
    } catch (error) {
      if (ownUrl || !(error instanceof HttpStatus) || ![400, 401, 403].includes(error.status)) throw error;
      return readDocument(url, headers, signal);
    }
  }

  function baseOf({ server = "/" }: Operation): URL {
    if (ownUrl) return ownUrl;
    if (location.protocol !== "file:" || URL.canParse(server)) return httpUrl(server, location);
    throw new NotSent('its description names no server. Set "openapi": {"spec": …, "url": …}');
  }

  function requestFor(operation: Operation, call: Call) {
    try {
      return buildRequest(baseOf(operation), operation, call);
    } catch (error) {
      throw error instanceof URIError ? new NotSent("an argument holds half of a character") : error;
    }
  }

  return {
    async discover(signal, wanted) {
      const document = await loadDescription(location, (url) => read(url, signal));
      return defineOperations({ document, headerNames, hasOwnUrl: ownUrl !== undefined }, wanted);
    },
    async call(call) {
      const operation = call.definition.call as Operation;
      return toReply(await send(requestFor(operation, call)));
    },
    async close() {},
  };
}
