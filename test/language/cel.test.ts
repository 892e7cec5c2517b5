import { evaluate as libraryEvaluate } from "@marcbachmann/cel-js";
import { describe, expect, test, vi } from "vitest";
import { compileExpression } from "../../src/policy/cel/compile.ts";

const NOW = Date.parse("2030-07-01T23:30:00Z");
const run = { id: "", labels: ["untrusted"], calls: 2, turns: 0, cost: 0 };

function value(source, args = {}, caller = {}, gives = "any") {
  const compiled = compileExpression(source, gives);
  if (compiled.problem) return compiled;
  return compiled.evaluate({ args, caller, tool: { name: "pay", class: "read" }, run, now: NOW });
}

const args = JSON.parse(`{"n": 3, "i": 1, "price": 19.99, "s": "lots", "list": [1, 2.5, "a"], "none": null,
  "o": {"constructor": 1, "__proto__": {"x": 1}, "length": 4}}`);

describe("values", () => {
  test.each([
    ["args.n * 2", 6],
    ["5 / 2", 2.5],
    ["args.n % 2", 1],
    ["args.price * 100", 1999],
    ["0.1 + 0.2", 0.3],
    ["0.3 / 0.1", 3],
    ["3e-25 / 1.5", 2e-25],
    ["0.5 / 3e10", 1 / 6e10],
    ["0 / 0.5 + 1.5e300 / 1e-3", 1.5e303],
    ["50.00000000000001 * 2 > 100", true],
    ["args.n == 3.0 && args.n in [1, 3u]", true],
    ["size(args.list) * 1.5", 4.5],
    ["args.list[args.i]", 2.5],
    ["'b' in args.list", false],
    ["args.none == null && args.n != null", true],
    ["args.o.constructor + args.o.__proto__.x + size(args.o)", 5],
    ["has(args.constructor) || 'toString' in args", false],
    ["has(args.missing.deep) || has(args.none.deep)", false],
    ["has(caller.tenant) || has(caller.roles) || has(caller.claims.team)", false],
    ["'intern' in caller.roles", false],
    ["args.missing > 1 && false", false],
    ["args.list.exists(x, x == 'a')", true],
    ["args.list.filter(x, type(x) == int).map(args, args * 2)", [2, 5]],
    [
      "[[1, 2], [3]].map(x, x.map(x, x + 1) + x)",
      [
        [2, 3, 1, 2],
        [4, 3],
      ],
    ],
    ["matches(args.s, '(?i)^LO') && args.s.matches('^(?!x)') && args.s.matches('^[[:alpha:]]+\\\\z')", true],
    ["args.s.substring(1, args.n) + string(args.s.indexOf('s'))", "ot3"],
    ["args.?missing.orValue(7) + cel.bind(twice, args.n * 2, twice + 1)", 14],
    ["now + duration('1h30m')", "2030-07-02T01:00:00.000Z"],
    [
      "[now.getHours('Europe/Berlin'), now.getDayOfYear('America/Sao_Paulo'), now.getMinutes('Asia/Kolkata')]",
      [1, 181, 0],
    ],
    ["[now.getHours('+02:00'), now.getHours('-03:30'), now.getHours('UTC'), now.getDayOfYear()]", [1, 20, 23, 181]],
    ["timestamp('2030-01-01T00:00:00.123456789+02:00')", "2029-12-31T22:00:00.123Z"],
    ["[args.s.contains(args.s), args.s.indexOf(args.s.substring(2), 1), args.s.split(args.s)]", [true, 2, ["", ""]]],
    ["timestamp(int(now)) == now && duration('1.5h').getMinutes() == 90", true],
    ["[args.?o.length.orValue(0), args.?o.?gone.orValue(1), args.?gone.?deep.orValue(2)]", [4, 1, 2]],
    ["{'a': [1, 2]} == {'a': [1, 2.0]} && [1] != [1, 2] && {'a': 1} != {'b': 1} && args.o == args.o", true],
    ["has(args.?o.length) && !has(args.?gone.deep) && args.list[?args.i].hasValue()", true],
    ["args.?gone.items.orValue([]).all(x, x > 0) && args.?list.orValue([]).exists(x, x == 1)", true],
    ["(duration('-1.5s') + duration('0s')).getMilliseconds()", -1500],
    ["duration('1s') - duration('1.5s') == duration('-0.5s')", true],
    ["'untrusted' in run.labels && tool.name == 'pay'", true],
  ])("%s", (source, expected) => expect(value(source, args)).toEqual(expected));

  test.each([
    "args.s > 5",
    "args.n == '3'",
    "args.n != '3'",
    "args.s in [1, 2]",
    "args.n / 0 > 1",
    "args.price % 0 > 1",
    "args.n * 1e308",
    "args.missing > 1 || false",
    "args.list[3]",
    "args.list[args.price]",
    "args.list.length",
    "args.constructor",
    "caller.tenant == 'a'",
    "tool.name == 5",
    "has(args.s.deep)",
    "has(args.list.deep)",
    "args.?list.?deep.orValue(0)",
    "args.?list.deep.orValue(0)",
    "args.list[?'deep'].orValue(0)",
    "[args.s] in {'lots': 1}",
    "{'lots': 1}[[args.s]]",
    "{'n': args.n} == {'n': '3'}",
    "[args.n] in [['3']]",
    ...["", "0b11", " 1"].map((text) => `int(dyn('${text}'))`),
    ...["h", "1", `${"9".repeat(40)}h`].map((text) => `duration(dyn('${text}'))`),
    ...["some time around May 1", "2030-02-31T00:00:00Z", "2030-01-01T00:00:00.000"].map(
      (t) => `timestamp(dyn('${t}'))`,
    ),
    "now + duration(dyn('99999999999h')) > now",
    "int(dyn('9007199254740993')) == int(dyn('9007199254740992'))",
    "args.?none == null",
    "dyn(args.?list).exists(x, true)",
    "now.all(x, false)",
    "args.s[?0].orValue(0)",
    "args.list[?args.s].orValue(0)",
    "size({dyn('constructor'): 1})",
    "args.n && true",
    "double(args.s)",
    "args.list.all(x, x > 0)",
  ])("%s is an error", (source) => expect(() => value(source, args)).toThrow());

  test.each(["Europe/Berlin", "America/Sao_Paulo"])("a machine in %s gets the same parts of a time", (zone) => {
    vi.stubEnv("TZ", zone);
    const parts = value("[timestamp('2030-03-31T02:30:00Z').getHours('UTC'), now.getDayOfYear()]");
    vi.unstubAllEnvs();
    expect(parts).toEqual([2, 181]);
  });

  test("a result of another type is an error", () => {
    for (const gives of ["boolean", "number", "list"]) expect(() => value("args.s", args, {}, gives)).toThrow();
  });

  test.each([
    "'a,b,c'.split(',', 2)",
    "['a', 'b'].join('-').upperAscii()",
    "' a '.trim().lastIndexOf('a')",
    "'hello'.indexOf('l', 3)",
    "int('-12') + int(2.9) + int(-2.9)",
    "bool('TRUE') && !bool('f')",
    "{'a': [1]} == {'a': [1]}",
    "[1, 2, 3].exists_one(x, x > 2)",
    "[1, 2, 3].map(x, x > 1, x * 2)",
    "{'a': 1, 'b': 2}.all(key, key.size() == 1)",
    "1 < 2 ? 'yes' : 'no'",
    "(timestamp('2030-01-02T00:00:00Z') - timestamp('2030-01-01T00:00:00+02:00')).getHours()",
    ...["FullYear", "Month", "Date", "DayOfMonth", "DayOfWeek", "Hours"].map(
      (part) => `timestamp('2030-03-01T02:00:00Z').get${part}('America/New_York')`,
    ),
  ])("%s agrees with cel-js", (source) => {
    const plain = JSON.stringify(libraryEvaluate(source), (_, item) =>
      typeof item === "bigint" ? Number(item) : item,
    );
    expect(value(source)).toEqual(JSON.parse(plain));
  });
});

describe("loading", () => {
  test.each([
    ["arg.amount > 1", 'Did you mean "args"?', 0],
    ["args.a = 1", "Compare with ==", 7],
    ["args.a and args.b", "Write &&", 7],
    ["args.a.startswith('x')", 'Did you mean "startsWith"?', 7],
    ["args.a.includes('x')", 'Did you mean "contains"?', 7],
    ["caller.roles.contains('x')", "value in list", 0],
    ["caller.roles != 'admin'", "value in list", 0],
    ["args.a + args.b", "gives a sum", 0],
    [String.raw`args.a.matches('\bdrop\b')`, "backspace", 15],
    ["now.getHours('Europe/Berln') > 1", "time zone", 13],
    ["args.a * 2", "gives a number", 0],
    ["args.a.matches('(')", "never be evaluated", 15],
    ["now < now + duration('1d')", "largest unit is h", 12],
    ["now < timestamp('next week')", "never be evaluated", 6],
    ["args.a == 9007199254740993", "too large", 10],
    ["args.?a.items.exists(x, x > 1)", "orValue([])", 0],
    ["result.ok", "outcome", 0],
    ["args.a.all(x)", "Unknown variable: x", 0],
    ["", "ends too early", 0],
  ])("%s is refused", (source, text, offset) => {
    const { problem } = compileExpression(source, "boolean");
    expect(`${problem.message} ${problem.help}`).toContain(text);
    expect(problem.offset).toBe(offset);
  });

  test("references", () => {
    const source = "has(args.a.b) && args['c'][0].d && caller.roles.all(args, args.e) && 'f' in args";
    const found = compileExpression(source, "boolean").references.filter(({ path }) => path.length > 0);
    expect(found.map(({ root, path, guarded }) => [root, ...path, guarded].join())).toEqual([
      "args,a,b,true",
      "args,a,true",
      "args,c,false",
      "caller,roles,false",
      "args,f,true",
    ]);
  });
});

describe("limits", () => {
  const large = {
    lists: Array(40_000).fill([]),
    list: Array.from({ length: 90_000 }, (_, index) => index),
    text: "a".repeat(2_000_000),
  };

  test.each([
    "args.list.exists(a, args.list.exists(b, a + b < 0)) || true",
    "args.list.all(a, a in args.list)",
    "args.list.exists(a, args.text.contains('b'))",
    "args.list.map(a, args.list)",
    "args.list in args.lists",
    "args.text.lastIndexOf(args.text.substring(1000000) + 'b')",
    "args.list.exists(a, a.missing)",
  ])("%s stops", (source) => expect(() => value(source, large)).toThrow("too long"));

  test("compiling computed patterns counts as time", () => {
    const patterns = Array(200).fill("\\pL{1000}".repeat(4));
    expect(() => value("args.patterns.exists(p, 'a'.matches(p))", { patterns })).toThrow("too long");
  });

  test("one pass over the largest request fits", () => {
    expect(value("args.list.all(item, item * 2 >= 0) && !args.text.contains('password')", large)).toBe(true);
    expect(value("args.s.matches('^(a+)+$')", { s: `${"a".repeat(5000)}!` })).toBe(false);
  });
});
