import { type Command, InvalidArgumentError } from "commander";
import { UserError } from "../core/user-error.ts";
import { permitSigner } from "../gate/permit.ts";
import { openGroupedStore } from "../store/grouped.ts";
import { type Address, listen } from "../surfaces/http/listen.ts";
import { LivePolicy } from "../surfaces/live-policy.ts";
import { loadSecret } from "../surfaces/secret.ts";
import { authenticator, SERVICE_TOKEN } from "../surfaces/service/authenticate.ts";
import { routes } from "../surfaces/service/routes.ts";
import { END_USER_RATE, HOST_RATE, Service } from "../surfaces/service/service.ts";
import { MAX_LINE_BYTES } from "../wire/limits.ts";
import { addWebhookOptions, openWebhook, parseHttpUrl, type WebhookFlags } from "./announcing.ts";
import { addListenOptions, stopSignal } from "./listening.ts";
import { examples, parseCount, parseWait, policyFile, repeated, type SharedOptions, sharedState } from "./options.ts";
import { logLine, print } from "./output.ts";
import { nowAndThen, storeErrorReporter } from "./store-errors.ts";

interface Options extends SharedOptions, Address, WebhookFlags {
  readonly tokenFile?: string;
  readonly jwtIssuer?: string;
  readonly jwtAudience?: string;
  readonly jwks?: string;
  readonly jwtClaim?: [string, string][];
  readonly jwtTenant?: string[];
  readonly jwtRuns?: boolean;
  readonly maxBody: number;
  readonly rate?: number;
  readonly wait?: number;
  readonly audit?: string;
  readonly signKey?: string;
  readonly otel?: string;
}

export function define(command: Command): void {
  addListenOptions(command, 8787)
    .description("serve decisions, AuthZEN and the MCP gateway over HTTP")
    .option("--token-file <file>", "the service token, made if missing (default: $REMIT_TOKEN, or the state folder)")
    .option("--jwt-issuer <iss>", "accept end users' JWTs from this issuer")
    .option("--jwt-audience <aud>", "the audience that they must name")
    .option("--jwks <file or url>", "the issuer's public keys")
    .option("--jwt-claim <field=claim>", "fill a field of the caller from a claim (repeatable)", repeated(parseClaim))
    .option("--jwt-tenant <tenant>", "serve only end users of this tenant (repeatable)", repeated(String))
    .option("--jwt-runs", "let end users begin and end runs, and so leave labels and run budgets behind")
    .option("--max-body <bytes>", "refuse larger bodies", parseCount, MAX_LINE_BYTES)
    .option(
      "--rate <count>",
      `requests a second (default: ${END_USER_RATE} for each end user, ${HOST_RATE} for the service token)`,
      parseCount,
    )
    .option("--wait <duration>", "how long an MCP call waits for approvers (default: 50s)", parseWait)
    .option("--audit <file>", "append the hash-chained log to this file")
    .option("--sign-key <file>", "add a permit to each allow, signed with this Ed25519 key")
    .option("--otel <url>", "send a span for each call to this OTLP/HTTP collector", parseHttpUrl);
  addWebhookOptions(command)
    .addHelpText(
      "after",
      examples(
        "remit serve --token-file token",
        `curl -H "Authorization: Bearer $(cat token)" localhost:8787/v1/decide -d '{"op":"tools"}'`,
      ),
    )
    .action(serve);
}

function parseClaim(text: string): [string, string] {
  const [, field, claim] = /^(id|roles|tenant|surface|agent|task|run|claims\.[^=.]+)=(.+)$/.exec(text) ?? [];
  if (field !== undefined && claim !== undefined) return [field, claim];
  throw new InvalidArgumentError(
    "Write it like tenant=org_id, roles=realm_access.roles, claims.orders=orders or run=sid.",
  );
}

async function serve(options: Options): Promise<void> {
  const { maxBody, allowOrigin, rate, wait, otel } = options;
  process.stderr.on("error", () => {});
  const live = new LivePolicy(policyFile(options));
  const jwt = await jwtUsersOf(options);
  const permits = options.signKey === undefined ? undefined : permitSigner(options.signKey);
  const token = loadSecret(SERVICE_TOKEN, options.tokenFile);
  const { webhook, files } = await openWebhook(options, logLine);
  const spans = otel === undefined ? undefined : await spansTo(otel);
  const store = await openGroupedStore(sharedState(options), { auditFile: options.audit });
  const ownFiles = [...token.files, ...files, ...(jwt?.files ?? [])];
  const gateOptions = { permits, ownFiles, onStoreError: storeErrorReporter(logLine) };
  const service = new Service({ live, store, gateOptions, rate, wait, webhook, spans, warn: logLine });
  try {
    const authenticate = authenticator(token.text, jwt?.endUsers);
    const stopping = stopSignal();
    const app = routes(service, { authenticate, maxBody, allowOrigin, warn: logLine });
    const { url, drain } = await listen(app, options);
    print(`Listening on ${url}\n${token.notice}\nThe state is in ${store.location}`);
    await stopping;
    await Promise.all([drain(), service.windDown()]);
  } finally {
    await service.close();
  }
}

async function spansTo(collector: string) {
  const { Spans } = await import("../surfaces/service/spans.ts");
  return new Spans(collector, nowAndThen(logLine));
}

async function jwtUsersOf(options: Options) {
  const { jwtIssuer: issuer, jwtAudience: audience, jwks, jwtClaim: claims, jwtTenant: tenants, jwtRuns } = options;
  if ([issuer, audience, jwks, claims, tenants, jwtRuns].every((value) => value === undefined)) return undefined;
  if (!issuer || !audience || !jwks) throw new UserError("JWTs need all of --jwt-issuer, --jwt-audience and --jwks.");
  const { jwtUsers } = await import("../surfaces/service/jwt.ts");
  const namesRuns = jwtRuns === true;
  return jwtUsers({ issuer, audience, jwks, claims: claims ?? [], tenants, namesRuns, warn: nowAndThen(logLine) });
}
