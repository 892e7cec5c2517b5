// The only process that has the bank's token. It has no policy and no private key.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { createPermitVerifier } from "remit-gate";

const { BANK_URL, BANK_TOKEN, GATE_PUBLIC_KEY } = process.env;
const verify = createPermitVerifier({ publicKey: GATE_PUBLIC_KEY });

async function answer(request) {
  const { permit, arguments: args } = await json(request);
  const verdict = await verify(permit, { tool: "pay", arguments: args });
  if (!verdict.ok) return verdict.code;
  const headers = { authorization: `Bearer ${BANK_TOKEN}` };
  return (await fetch(BANK_URL, { method: "POST", headers, body: JSON.stringify(verdict.arguments) })).text();
}

const server = createServer(async (request, response) => response.end(await answer(request).catch(() => "error")));
server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}`));
process.on("disconnect", () => process.exit());
