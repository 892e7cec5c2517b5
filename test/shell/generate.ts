import fc from "fast-check";

/*
 * Harmless lines: their programs are recording stubs, and they hold no slash or tilde, so they stay in a scratch folder.
 * `beta`, `git tag`, `.env` and `..` are what a policy keeps out, and they stand both as code and as mere text.
 */

const pick = fc.constantFrom;
const single = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const double = (text) => `"${text.replace(/["\\$`]/g, "\\$&")}"`;

const PLAIN = "a a a b sub status status tag beta .env .. -n -- * .e* ?  a* {a,b} {1..2} .{e,f}nv x=1 # !".split(/ +/);
const EXPANDED =
  String.raw`$v "$v" $w "$w" $1 "$@" $? $((1+2)) $((v)) \$v '$v' $'\x61' $'ta\147' "" '' \; \# \' \" \\`.split(" ");
const BRACED = ["v", "v:-a", "u:-a", "v%a", "v#?", "#v", "v:+b", "u:-'a'", 'u:-"a"', "v[0]"].map(
  (inside) => `\${${inside}}`,
);

const { list } = fc.letrec((tie) => {
  const depth = { maxDepth: 3, depthIdentifier: "line" };
  const build = (parts, write) =>
    fc.tuple(...parts.map((part) => (typeof part === "string" ? tie(part) : part))).map((all) => write(...all));
  const often = (weight, arbitrary) => ({ weight, arbitrary });
  return {
    piece: fc.oneof(
      depth,
      often(12, pick(...PLAIN)),
      often(5, pick(...EXPANDED, ...BRACED)),
      often(
        2,
        build(["list", pick(single, double)], (text, quote) => quote(text)),
      ),
      often(
        2,
        build(["list", pick('"$(@)"', "$(@)", "`@`", '"`@`"', "<(@)", '"$(@\n)"')], (text, form) =>
          form.replace("@", () => text),
        ),
      ),
    ),
    word: fc.oneof(
      often(4, tie("piece")),
      often(
        1,
        build(["piece", "piece"], (one, other) => one + other),
      ),
    ),
    simple: fc.oneof(
      often(
        6,
        build(
          [
            pick("alpha", "echo", "echo", "cat", "git status", "git", "printf a", "$v"),
            fc.array(tie("word"), { maxLength: 2 }),
          ],
          (name, words) => [name, ...words].join(" "),
        ),
      ),
      often(
        4,
        pick(
          "alpha",
          "cd sub",
          "cd missing",
          "cd ..",
          "cd -",
          "true",
          "false",
          "exit",
          "break",
          "f a",
          "cat a",
          "shift",
        ),
      ),
      often(
        2,
        build([pick("v", "w"), "word"], (name, word) => `${name}=${word}`),
      ),
      often(1, pick("beta", "git tag", "cat ..", "cat $v", 'cat "$v"', "git $v")),
    ),
    command: fc.oneof(
      depth,
      often(10, tie("simple")),
      build(
        [pick("env", "command", "timeout 5", "time", "!", "CI=1", "eval"), "simple"],
        (wrapper, text) => `${wrapper} ${text}`,
      ),
      build(
        [pick("eval", "sh -c", "bash -c"), "list", pick(single, double)],
        (shell, text, quote) => `${shell} ${quote(text)}`,
      ),
      build(["simple", pick(">", ">>", "<", "2>", "<<<", ">&"), "word"], (...parts) => parts.join(" ")),
      build(
        [pick("cat", "bash"), pick("E", "'E'", "-E", '"E"', "\\E"), "list"],
        (name, end, text) => `{ ${name} <<${end}\n${text}\nE\n}`,
      ),
      build([pick("( @ )", "{ @; }", "f() { @; }; f a", "while false; do @; done"), "list"], (form, text) =>
        form.replace("@", () => text),
      ),
      build(["list", "list", "list"], (test, yes, no) => `if ${test}; then ${yes}; else ${no}; fi`),
      build(["word", "word", "list"], (one, other, body) => `for v in ${one} ${other}; do ${body}; done`),
      build(["word", "list"], (word, body) => `case ${word} in b) alpha;; *) ${body};; esac`),
      build(["word", pick("==", "-eq", "=~"), "word", pick("[[ @ ]]", "[ @ ]")], (one, operator, other, form) =>
        form.replace("@", () => `${one} ${operator} ${other}`),
      ),
    ),
    list: fc.oneof(
      depth,
      tie("command"),
      often(
        2,
        build(["command", pick("; ", "; ", " && ", " && ", " || ", " | ", "\n", " & ", " # "), "list"], (...parts) =>
          parts.join(""),
        ),
      ),
    ),
  };
});

const SLIPS = ["", "\\", "\\\n", "\n", " ", "'", '"', "`", "$", "#", "(", ")", "{", "}", ";", "$(", "\nE\n", "<<", "&"];

/** Up to two slips of the finger make the odd lines on which parsers disagree. */
export const shellLine = fc
  .tuple(list, fc.array(fc.tuple(fc.nat(), pick(...SLIPS), fc.nat(1)), { maxLength: 2 }))
  .map(([line, slips]) =>
    slips.reduce((text, [place, slip, cut]) => {
      const at = place % (text.length + 1);
      return text.slice(0, at) + slip + text.slice(at + cut);
    }, line),
  );
