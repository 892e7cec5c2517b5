import type { Program, Table } from "./program.ts";

const READER: Program = { operands: ["file"], touches: "named" };
const PURE: Program = { operands: ["text"], touches: "none" };
const CONTEXT = "-A|--after-context -B|--before-context -m|--max-count";

const SEARCH = `-i|--ignore-case -n|--line-number -v|--invert-match -w|--word-regexp -x -F|--fixed-strings -c|--count
  -l|--files-with-matches -o|--only-matching -q|--quiet -s -H`;

const GREP: Program = {
  operands: ["text", "file"],
  touches: "named",
  values: {
    text: `-e|--regexp ${CONTEXT} -C -d|--directories --label --exclude-dir`,
    file: "-f|--file --exclude-from",
    include: "--include",
    exclude: "--exclude",
  },
  plain: `${SEARCH} -E|--extended-regexp -P|--perl-regexp -I -h -L -a -z`,
  instead: "-e -f",
  when: {
    "-r|--recursive -R|--dereference-recursive -d": { operands: ["text", "tree"], touches: "here" },
    "-R": { follows: true },
  },
};

/** Programs that read, search and print text. */
export const TEXT: Table = {
  "echo true false : pwd sleep seq expr yes basename dirname tr uname whoami id nproc which type whereis": PURE,
  "printenv wait exit return break continue shift": PURE,
  printf: { ...PURE, values: { variable: "-v" } },
  date: { ...PURE, values: { text: "-d|--date", file: "-f|--file -r|--reference" }, guarded: "-s|--set" },
  man: { operands: ["maybe"], guarded: "-P|--pager -H|--html -C|--config-file" },
  "cat tac rev nl cmp comm paste fold expand od hexdump xxd strings base64 zcat uniq": READER,
  "md5sum sha1sum sha256sum sha512sum shasum cksum": READER,
  "less more": { ...READER, implies: { "--cmd": /^\+/ }, guarded: "--cmd -k|--lesskey-file --lesskey-src" },
  "head tail": { ...READER, values: { text: "-n|--lines -c|--bytes" } },
  wc: { ...READER, guarded: "--files0-from" },
  cut: { ...READER, values: { text: "-d|--delimiter -f|--fields -c|--characters -b|--bytes --output-delimiter" } },
  column: { ...READER, values: { text: "-s|--separator" } },
  sort: {
    ...READER,
    values: {
      text: "-k|--key -t|--field-separator -S|--buffer-size",
      file: "-o|--output -T|--temporary-directory",
      program: "--compress-program",
    },
    plain: "-n -r -u -h -f -V -s",
    guarded: "--compress-program --files0-from",
  },
  split: { ...READER, values: { text: "-l|--lines -b|--bytes -n|--number" }, guarded: "--filter" },
  diff: {
    ...READER,
    follows: true,
    operands: ["tree"],
    values: { text: "-I|--ignore-matching-lines", exclude: "-x|--exclude", tree: "--from-file --to-file" },
  },
  "grep egrep fgrep": GREP,
  rg: {
    operands: ["text", "tree"],
    touches: "here",
    skipsHidden: true,
    values: {
      text: `-e|--regexp ${CONTEXT} -C|--context -t|--type -T|--type-not -r|--replace -d|--max-depth -M|--max-columns
        -j|--threads --color --sort`,
      file: "-f|--file --ignore-file",
      include: "-g|--glob --iglob",
      program: "--pre --hostname-bin",
    },
    plain: `${SEARCH} -S|--smart-case -U|--multiline -N -P --no-heading --no-ignore --json`,
    guarded: "--pre --hostname-bin",
    instead: "-e -f --files",
    when: {
      "--files": { operands: ["text", "file"] },
      "-L|--follow": { follows: true },
      "-.|--hidden -u|--unrestricted -g -t": { skipsHidden: false },
    },
  },
  "sed gsed": {
    operands: ["sed", "file"],
    touches: "named",
    values: { sed: "-e|--expression", file: "-f|--file", suffix: "-i" },
    attached: "-i|-I|--in-place",
    plain: "-n|--quiet -E|-r|--regexp-extended -z -s -u",
    guarded: "-f",
    instead: "-e -f",
  },
  "awk gawk mawk nawk": {
    operands: ["awk", "file"],
    touches: "named",
    values: { text: "-F|--field-separator -v|--assign", awk: "-e|--source", file: "-f|--file" },
    guarded: "-f -E|--exec -i|--include -l|--load -W -D|--debug",
    instead: "-e -f",
  },
  jq: {
    operands: ["jq", "file"],
    touches: "named",
    values: { text: "--indent --arg --argjson", file: "--slurpfile --rawfile" },
    named: "--arg --argjson --slurpfile --rawfile",
    plain: "-s|--slurp -r|--raw-output -c|--compact-output -n|--null-input -e -S -R -j",
    guarded: "-f|--from-file -L|--library-path --run-tests",
  },
};
