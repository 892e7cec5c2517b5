// Targets that read one value from a model or a user. Each `allow` is checked against a second, plainer reader.
import assert from "node:assert/strict";
import { resolve } from "node:path/posix";
import { parse as legacyUrl } from "node:url";
import { findLinks } from "../../src/core/flow/find-links.ts";
import { shownResult } from "../../src/core/result/fence.ts";
import { EACH, parseResultPath, valuesAt } from "../../src/core/result/path.ts";
import { emailScope } from "../../src/core/scopes/email.ts";
import { globProblem, pathScope } from "../../src/core/scopes/path.ts";
import { shellScope } from "../../src/core/scopes/shell.ts";
import { urlScope } from "../../src/core/scopes/url.ts";
import { WHY } from "../../src/core/shell/line.ts";
import { gateFor, policyWith } from "../../test/support/gate.ts";
import { realDisk as disk } from "./disk.ts";
import { fixtureRequests, fixtureTexts, type Parser, UNREAD, wordsOf } from "./parser.ts";

const context = { cwd: "/srv/app", disk, tool: { mutates: true }, ownFiles: [] };
const inApp = (except: string) => pathScope({ under: ["/srv/app"], except: [except] }, "/policies");
const pathCheck = inApp("**/.env");

export const path: Parser = {
  seeds: () => ["/srv/app/src/a.ts", "src/../.env", "out/passwd", "../app/src/./b", "/srv/app2/a"],
  words: wordsOf`/ .. ../ /.. ./ // .env .ENV out/ src/ /srv/app ~ C: %2e file:// $HOME`,
  run(input) {
    const miss = pathCheck(input, context);
    if (miss) return miss.why.slice(0, 20);
    assert.match(`${resolve("/srv/app", input)}/`, /^\/srv\/app\/(?!out\/)/);
    assert.doesNotMatch(`${resolve("/srv/app", input)}/`, /\/\.env\//i);
  },
};

/** A glob that a policy may hold can always be matched, and excepts what filling in its wildcards gives. */
export const glob: Parser = {
  seeds: () => ["**/.env*", "src/*.{ts,js}", "**/[a-c]?/**", "*a*b*c*.pem", "/srv/app/\\[id\\]/*"],
  words: wordsOf`* ** / ? [ ] [^ [! [a-z] [z-a] [[:alpha:]] { } , {1..9} {a,b} \* \\ . ( ) + | ^ $`,
  run(input) {
    const problem = globProblem(input);
    if (problem) return UNREAD;
    const check = inApp(input);
    if (/^[^[{\\/]*$/.test(input) && input.isWellFormed() && !/^\.\.?$/.test(input)) {
      assert.ok(check(`/srv/app/${input.replace(/[*?]/g, "x")}`, context), "a name that matches is in scope");
    }
    const names = ["src/a.ts", "a".repeat(250), input.replace(/[*?[\]{}\\]/g, "")];
    return names.map((name) => Boolean(check(name, context))).join();
  },
};

const HOST_WORDS = wordsOf`example.com evil.net . @ : :443 :8080 // \ # ? %2e %00 [::1] 0x7f.1 xn-- https: <> , ;`;
const urlCheck = urlScope({ hosts: ["example.com", "*.example.org"] });
const emailCheck = emailScope({ domains: ["example.com"] });

export const url: Parser = {
  seeds: () => ["https://example.com/a?b#c", "https://a.example.org:443/", "https://example.com@evil.net/"],
  words: HOST_WORDS,
  run(input) {
    const miss = urlCheck(input);
    if (miss) return /^(is not a full|has a space)/.test(miss.why) ? UNREAD : miss.why;
    const { protocol, host, username, password } = new URL(input);
    assert.match(`${protocol}${username}${password}${host}`, /^https:(?:example\.com|[\w.-]+\.example\.org)$/);
    assert.equal(legacyUrl(input).hostname, host);
  },
};

export const email: Parser = {
  seeds: () => ["ann.lee+x@example.com", "Ann <a@example.com>", "a@example.com,b@evil.net"],
  words: HOST_WORDS,
  run(input) {
    const miss = emailCheck(input);
    if (miss) return miss.why.startsWith("is not one plain") ? UNREAD : miss.why;
    assert.match(input, /^[^@\s,;<>"%!|/]+@example\.com$/i);
  },
};

const SHELL = JSON.parse(fixtureTexts("policy.json", "fixtures/shell")[0]).tools.bash.scope.command.shell;
const shellCheck = shellScope({ ...SHELL, paths: { ...SHELL.paths, resolve: true } }, "/policies");
const shellMiss = (line: string) => shellCheck(line, context, "needs_approval");

/** Lines are only judged, never run. One that is allowed is no longer allowed before or behind an unlisted command. */
export const shell: Parser = {
  seeds: () => fixtureRequests("fixtures/shell").map((request) => request.arguments.command),
  words: [
    ...wordsOf`$( ) $(( )) (( [[ ]] { } {a,b} {1..9} $x $' <( <<E <<< > 2>&1 && || | ; & # * x=1 f(){ .env ../ -- \ !`,
    ...["\nE\n", "if ls; then ", "; fi", "for x in a b; do ", "; done", "case a in a) ", ";; esac", "eval ", "${x:-"],
    ...["bash -c ", "env ", "xargs ", "cd src; ", "while ls; do ", " "],
  ],
  run(input) {
    const miss = shellMiss(input);
    if (miss) return miss.why === WHY.syntax ? UNREAD : `${miss.why.slice(0, 24)} ${/[a-z]{2,8}/.exec(input)}`;
    assert.ok(shellMiss(`unlisted\n${input}`), "an unlisted command is allowed first");
    // The blank line ends a last line that is continued.
    assert.ok(shellMiss(`${input}\n\nunlisted`), "an unlisted command is allowed last");
    return [...new Set(input.match(/[^\w\s./-]/g))].sort().join("");
  },
};

const RESULT = { a: [{ b: 1, c: [2] }, null], b: { a: "x" }, secret: "hidden" };

export const resultPath: Parser = {
  seeds: () => ["a[*].b", "b.a", "[*].a", "a[*].c[*]"],
  words: wordsOf`[*] . a b c $ [0] __proto__ constructor length`,
  run(input) {
    const parsed = parseResultPath(input);
    if (parsed === undefined || input === "$") return UNREAD;
    const written = parsed.map((part, index) => (part === EACH ? "[*]" : index > 0 ? `.${part}` : part));
    assert.equal(written.join(""), input);
    const shown = shownResult({ returns: [parsed] }, { ok: true, result: RESULT });
    assert.doesNotMatch(JSON.stringify([shown, valuesAt(RESULT, parsed)]), /hidden/);
    return JSON.stringify(shown);
  },
};

const scope = { to: { from: ["user"], optional: true }, body: { links: { from: ["user"] }, optional: true } };
const MAIL = policyWith({ mail: { class: "read", schema: { properties: { to: {}, body: {} } }, scope } });
const TEXTS = [
  'Mail ann@example.com, and call it "Invoice for {customer}". See www.example.com/plan.',
  "[a](https://example.com/a_(b)) <a href='//example.org'>x</a> <mailto:a@example.com> 10.0.0.1/x",
];
const TEXT_WORDS = [...HOST_WORDS, ...wordsOf`]( url( href= &amp; &#46; www. http:// " {x} * _`, " ", "\n"];
let mail = gateFor(MAIL);
let runs = 0;

/** No text makes a value count as typed that does not stand in it. */
export const userText: Parser = {
  seeds: () => TEXTS,
  words: TEXT_WORDS,
  run(text) {
    if (++runs % 50 === 0) mail = gateFor(MAIL);
    const run = `r${runs}`;
    const send = (args: object) => mail.send({ tool: "mail", arguments: args, run }).code;
    assert.equal(mail.send({ op: "user", text, run }).code, undefined);
    if (send({ to: "n@example.co" }) !== "out_of_scope") assert.match(text, /n@example\.co(?![a-z])/i);
    const codes = [send({ to: text }), send({ body: text })].join();
    assert.doesNotMatch(codes, /state_unavailable/);
    return codes;
  },
};

/** A plain link is found, whatever stands before it. */
export const links: Parser = {
  seeds: () => TEXTS,
  words: TEXT_WORDS,
  run(input) {
    const found = [...findLinks(`${input} https://planted.net/x`)];
    assert.match(found.join(" "), /planted\.net/);
    return Math.min(found.length, 20);
  },
};
