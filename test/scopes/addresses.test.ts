import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { domainEntryProblem, emailScope } from "../../src/core/scopes/email.ts";
import { hostEntryProblem, schemeProblem, urlScope } from "../../src/core/scopes/url.ts";

describe("url", () => {
  const hosts = [
    "docs.example.com",
    "*.cdn.example.com",
    "api.example.com:8443",
    "bücher.example",
    "127.0.0.1",
    "[::1]",
  ];
  const check = urlScope({ hosts });

  test.each([
    "https://docs.example.com",
    "HTTPS://DOCS.example.com:443/a?b=c@d#e",
    "https://docs.example.com/é",
    "https://docs.example.com/?next=https://example.net",
    "https://a.b.cdn.example.com/",
    "https://api.example.com:8443/",
    "https://bücher.example/",
    "https://xn--bcher-kva.example/",
    "https://127.0.0.1/",
    "https://[0:0:0:0:0:0:0:1]/",
  ])("%s holds", (url) => expect(check(url)).toBeUndefined());

  test.each([
    ...["http://docs.example.com/", "docs.example.com", "//docs.example.com", "https:docs.example.com"],
    ...["https:/docs.example.com", "https:///docs.example.com", "https:\\\\docs.example.com", "https://"],
    ...["https://docs.example.com\\@example.net", "https://@docs.example.com", "https://a:b@docs.example.com"],
    ...["https://example.net#@docs.example.com", "https://docs.example.com;.example.net", " https://docs.example.com"],
    ...["https://docs.exa\tmple.com", "https://docs.example.com/\r\nHost: x", "https://docs.example.com/a b"],
    ...[
      "https://%64ocs.example.com",
      "https://ｄocs.example.com",
      "https://docs。example.com",
      "https://do\u00adcs.example.com",
    ],
    ...["https://docs.example.com./", "https://docs.example.com:/", "https://docs.example.com:0443/"],
    ...[
      "https://cdn.example.com",
      "https://.cdn.example.com",
      "https://xcdn.example.com",
      "https://faß.cdn.example.com",
    ],
    ...[
      "https://api.example.com/",
      "https://127.1/",
      "https://0x7f.0.0.1/",
      "https://2130706433/",
      "https://0177.0.0.1/",
    ],
    ...["https://example.net:docs.example.com", `https://${"a.".repeat(120)}cdn.example.com`],
    ...["blob:https://docs.example.com/a", 7, {}],
  ])("%j does not", (url) => expect(check(url)).toBeDefined());

  test("each scheme has its own port, and no scheme means nothing", () => {
    const both = urlScope({ hosts: ["a.example"], schemes: ["HTTP", "postgres"] });
    const urls = ["http://a.example:80", "postgres://a.example/db", "http://a.example:443", "postgres://a.example:1"];
    expect(urls.map((url) => both(url) === undefined)).toEqual([true, true, false, false]);
    expect(urlScope({ hosts, schemes: [] })("https://docs.example.com")).toBeDefined();
  });

  test("whatever holds has that host for Node's parser too", () => {
    const only = urlScope({ hosts: ["a.example"] });
    const junk = fc.string({ unit: fc.constantFrom(..."/\\@:#?.%;\t b", "b.example"), maxLength: 3 });
    const urls = fc
      .sample(fc.tuple(junk, junk), { seed: 1, numRuns: 5000 })
      .map(([a, b]) => `https://${a}a.example${b}`);
    expect(new Set(urls.filter((url) => !only(url)).map((url) => new URL(url).host))).toEqual(new Set(["a.example"]));
  });
});

describe("email", () => {
  const check = emailScope({ domains: ["Example.com", "*.work.example", "bücher.example"] });

  test.each(["a@example.com", "A.B+tag@EXAMPLE.COM", "o'brien@x.work.example", "a@xn--bcher-kva.example"])(
    "%s holds",
    (address) => expect(check(address)).toBeUndefined(),
  );

  test.each([
    ...["a@example.net", "a@sub.example.com", "a@work.example", "a@example.com.", "@example.com", "example.com"],
    ...["A <a@example.com>", "a@example.net,b@example.com", "a@example.net b@example.com", "a@example.net@example.com"],
    ...['"a@example.net"@example.com', "a%example.net@example.com", "example.net!a@example.com", "a(b)@example.com"],
    ...["a@example.com\n", "a@example.com\r\nBcc: b@example.net", " a@example.com", "a@x.wor\u212a.example"],
    ...["a＠example.net@example.com", "=?utf-8?q?a=40b?=@example.com", "-oQ@example.com", "|cmd@example.com"],
    ...["a@example.com@example.net", "a@example.com[example.net]"],
    ...["a..b@example.com", "a@[127.0.0.1]", "a@example.com/x", `${"a".repeat(1_000_000)}@example.com`, 7],
  ])("address %# does not", (address) => expect(check(address)).toBeDefined());
});

test("entries that cannot mean what was wanted have a message", () => {
  for (const host of [
    "https://a.example",
    "a.example/docs",
    "*",
    "a.*.example",
    "*a.example",
    ".a.example",
    "a.example:99999",
    "::1",
    "*.1.2.3.4",
  ]) {
    expect(hostEntryProblem(host), host).toBeDefined();
  }
  for (const host of ["localhost:3000", "*.A.example", "*.1a.example1", "[::1]:80"])
    expect(hostEntryProblem(host)).toBeUndefined();
  for (const domain of ["@example.com", "a@example.com", "*", "example.com:25"])
    expect(domainEntryProblem(domain)).toBeDefined();
  expect(domainEntryProblem("*.example.com")).toBeUndefined();
  expect([schemeProblem("https"), schemeProblem("https://")]).toEqual([undefined, expect.any(String)]);
});
