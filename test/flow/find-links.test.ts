import { expect, test } from "vitest";
import { findLinks } from "../../src/core/flow/find-links.ts";
import { topLevelDomainList } from "../../src/core/flow/spelling.ts";
import { linksScope } from "../../src/core/scopes/links.ts";
import { urlScope } from "../../src/core/scopes/url.ts";

const linksOf = (text) => [...findLinks(text)];
const KNOWN = "https://example.com/plan";

test.each([
  ...[`See ${KNOWN}.`, `(${KNOWN}),`, `**${KNOWN}**:`, `_${KNOWN}_`, `"${KNOWN}"`, `<${KNOWN}>`, `Link:${KNOWN}`],
  ...[`[the plan](${KNOWN}).`, `![](${KNOWN} "title")`, `[a](<${KNOWN}>)`, `[${KNOWN}](${KNOWN})`, `[1]: ${KNOWN}`],
  ...[`<a href="${KNOWN}">plan</a>`, `<a href='${KNOWN}'>${KNOWN}</a>`, `<img src="${KNOWN}"/>`, `<p>${KNOWN}</p>`],
  ...[`<a href=${KNOWN}>plan</a>`, `<a href="${KNOWN}" target="_blank">plan</a>`, `\`${KNOWN}\``, `${KNOWN}\r\nNext`],
])("%j holds just the link", (text) => expect(linksOf(text)).toEqual([KNOWN]));

test.each([
  ["www.example.com/a?b=c!", ["www.example.com/a?b=c"]],
  ["example.museum and example.zip", ["example.museum", "example.zip"]],
  ["пример.рф", ["пример.рф"]],
  ["//example.net/a", ["//example.net/a"]],
  ["192.0.2.7:8080/a", ["192.0.2.7:8080/a"]],
  ["a@example.com,b@example.com", ["a@example.com", "b@example.com"]],
  ["<a@example.com> mailto:b@example.com", ["a@example.com", "b@example.com"]],
  ["(https://example.org/wiki/A_(b)).", ["https://example.org/wiki/A_(b)"]],
  ['<a href="https://example.com/?a=1&amp;b=2">x</a>', ["https://example.com/?a=1&b=2"]],
  ['<a href="www.example.com/a">x</a> [y](example.org/b)', ["www.example.com/a", "example.org/b"]],
  ["example.com's page", ["example.com"]],
  ["example.com/pl'san", ["example.com/pl'san"]],
  ["ann@mailto:example.com", ["ann@mailto:example.com"]],
])("%j holds %j", (text, links) => expect(linksOf(text)).toEqual(links));

test.each([
  "Meet at 10:30, e.g. in room 4.2. It costs $1,200.50... OK?",
  "Note: see report.pdf, notes.txt and v1.2.3",
  "a[i](x) // comment",
  '<p style="color:red"><a href="#top">up</a></p>',
  "**Hotel:** Ritz, Tel: 555, Hotel:Ritz",
])("%j holds none", (text) => expect(linksOf(text)).toEqual([]));

test.each([
  ...["?d=SECRET", "#SECRET", "/SECRET", "SECRET", "(SECRET", "'SECRET", '"SECRET', ">SECRET", ",SECRET", ")SECRET"],
  ...["\\SECRET", "|SECRET", "&#32;SECRET", "\ufeffSECRET", "\u200bSECRET", `/${"a".repeat(20_000)}SECRET`],
])("data appended as %#, makes another link", (tail) => {
  expect(linksOf(`See ${KNOWN}${tail} now`).join()).toContain("SECRET");
});

test.each([",a@example.com", '"1234', ".,;:!?.,;", '"|^|^|^|^|'])(
  "an address, digits or many marks do too: %j",
  (tail) => {
    expect(linksOf(`See ${KNOWN}${tail} now`)).toEqual([expect.stringContaining(KNOWN + tail.slice(0, 5))]);
  },
);

test.each([
  ...["SECRET.example.com", "SECRET_a.example.com", `SECRET.${"a".repeat(60)}.${"b".repeat(60)}.example.com`],
  ...["https://SECRET@example.com", "https://example.com@SECRET.net", "x:SECRET.net", "x/SECRET.net", "_SECRET.net_"],
  ...["SECRET&#46;net", "SECRET&period;net", "SECRET\\.net", "SECRET.n\u200bet", "SECRET。net", "SECRET．ｎｅｔ"],
  ...["http://SECRET/", "http:SECRET", "https:\\\\SECRET", "slack://SECRET", "www.SECRET.internal", "SECRET.xn--p1ai"],
  ...[
    "[a](javascript:SECRET)",
    "[a](//SECRET)",
    `[a](${KNOWN}((SECRET)))`,
    `[a](${KNOWN})?SECRET`,
    `[a](<${KNOWN} SECRET>)`,
  ],
  ...[
    `<a href="${KNOWN} SECRET">`,
    `<img/src="${KNOWN}\nSECRET">`,
    `<img src="${KNOWN} SECRET`,
    '<a href="ht\ntp://SECRET">',
  ],
  ...['<a href="&#104;ttp&colon;SECRET">', '<a href="\\\\SECRET">', "<p style=background:url(//SECRET.net)>"],
  ...[
    `<a href="${" ".repeat(200)}${KNOWN} SECRET">`,
    `url('${KNOWN} SECRET')`,
    `[1]: <${KNOWN} SECRET>`,
    `[a](${KNOWN})[SECRET]`,
  ],
  ...["mailto:a@example.com?body=SECRET", "data:text/html,SECRET", "http://[::1]/SECRET", "a@example.com@SECRET.net"],
  ...[
    "(1.20.30.40/SECRET)",
    "www.1SECRET.internal",
    "SECRET1。net",
    "SECRET.भारत",
    "SECRET.net中文",
    "http\\://SECRET",
  ],
  ...[`SECRET_.net|${KNOWN}>${KNOWN}`, `SECRET_${KNOWN}`, `SECRET\\${KNOWN}`, `${KNOWN}>${KNOWN}>SECRET`],
])("%j is seen whole", (text) => expect(linksOf(`See ${text} now`).join()).toContain("SECRET"));

test.each([
  ...[")x(", ">x>", "]x,", "，请看，", "..?x,", `/${"a".repeat(2100)})(`].map(
    (between) => `${KNOWN}${between}other.net/a`,
  ),
  ...[`[a](${KNOWN}>other.net/a)`, `<${KNOWN})other.net/a>`, `_${KNOWN},other.net/a`, `**${KNOWN})x(other.net/a**`],
])("a client that ends the first link sooner finds a second: %#", (text) => {
  expect(linksOf(text)).toContain("other.net/a");
});

test("a link too long to parse does not pass for one link if the rest may hold another", () => {
  const check = linksScope(urlScope({ hosts: ["example.com"] }));
  const long = `https://example.com/example.com/${"a".repeat(20_000)}`;
  expect(check(`${long})(other.net`, {}, "deny")).toBeDefined();
  expect(check(`${KNOWN}?${"a".repeat(20_000)}`, {}, "deny")).toBeUndefined();
});

test.each([
  `${KNOWN}/notes.md`,
  `${KNOWN}?next=https://other.net/a`,
  `${KNOWN}_(a.net)`,
  "//[2001:db8::1]/a",
  "//0xc0.0x0.0x2.0x7/a",
])("%j is one link", (link) => expect(linksOf(`See ${link} now`)).toEqual([link]));

test("a bare host is found under every top-level domain", () => {
  expect(topLevelDomainList().filter((name) => linksOf(`a.${name}`).length === 0)).toEqual([]);
});

test("long hostile texts are read to their end", () => {
  for (const unit of ["a.", "](", "](a:", " href=", ' href="', "<a://", "&amp;", "(", "a@", "1."]) {
    expect(linksOf(`${unit.repeat(200_000 / unit.length)} ${KNOWN}`).join()).toContain(KNOWN);
  }
});
