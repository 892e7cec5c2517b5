import type { Program, Table } from "./program.ts";

const READER: Program = { operands: ["file"], touches: "named" };
const VIEWER: Program = { ...READER, onlyReads: true };
const PURE: Program = { operands: ["text"], touches: "none" };
const CONTEXT = "-A|--after-context -B|--before-context -m|--max-count";

const SEARCH = `-i|--ignore-case -n|--line-number -v|--invert-match -w|--word-regexp -x -F|--fixed-strings -c|--count
  -l|--files-with-matches -o|--only-matching -q|--quiet -s -H -I -a|--text -b|--byte-offset -z --null --no-filename
  --with-filename --files-without-match --line-buffered --line-regexp --no-messages --null-data`;

const GREP: Program = {
  operands: ["text", "file"],
  touches: "named",
  onlyReads: true,
  values: {
    text: `-e|--regexp ${CONTEXT} -C|--context -d|--directories -D|--devices --binary-files --label --exclude-dir`,
    file: "-f|--file --exclude-from",
    include: "--include",
    exclude: "--exclude",
  },
  plain: `${SEARCH} -E|--extended-regexp -P|--perl-regexp -G|--basic-regexp -h -L -T|--initial-tab -U|--binary -Z
    --no-group-separator --silent`,
  attached: "--color|--colour",
  instead: "-e -f",
  when: {
    "-r|--recursive -R|--dereference-recursive -d": { operands: ["text", "tree"], touches: "here" },
    "-R": { follows: true },
    "--exclude-from": { unfiltered: true },
  },
};

/** Programs that read, search and print text. */
export const TEXT: Table = {
  "echo true false : pwd sleep seq expr yes basename dirname tr uname whoami id nproc which type whereis": PURE,
  "printenv wait exit return break continue shift": PURE,
  printf: { ...PURE, values: { variable: "-v" } },
  date: {
    ...PURE,
    values: { text: "-d|--date", file: "-f|--file -r|--reference" },
    implies: { "--set": /^(\d\d){1,6}(\.\d\d)?$/ },
    guarded: "-s|--set",
  },
  man: { operands: ["maybe"], guarded: "-P|--pager -H|--html -C|--config-file" },
  "cat tac nl cmp": VIEWER,
  "rev comm paste fold expand od hexdump xxd base64 base32 uniq fmt unexpand tsort": READER,
  "md5sum sha1sum sha224sum sha256sum sha384sum sha512sum shasum b2sum cksum iconv dos2unix unix2dos": READER,
  shuf: {
    ...READER,
    values: { text: "-n|--head-count -i|--input-range" },
    when: { "-e|--echo": { operands: ["maybe"] } },
  },
  join: { ...READER, values: { text: "-t -e -o" } },
  strings: { ...READER, guardedWords: /^@/ },
  zcat: { ...READER, guarded: "-r|--recursive -S|--suffix" },
  cloc: {
    guarded: "--extract-with --list-file --diff-list-file --config",
    guardedWords: /^--?vcs(?!=git$)|^--?files-from/,
  },
  "less more": {
    ...READER,
    implies: { "--cmd": /^\+/ },
    guarded: "--cmd -k|--lesskey-file --lesskey-src --lesskey-content",
  },
  "head tail": { ...VIEWER, values: { text: "-n|--lines -c|--bytes" } },
  wc: { ...VIEWER, guarded: "--files0-from" },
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
    plain: "-r|--recursive -q|--brief -N|--new-file -u --unified --color -w|--ignore-all-space -a -b -B -c -i -p -s -y",
  },
  "grep egrep fgrep": GREP,
  rg: {
    operands: ["text", "tree"],
    touches: "here",
    onlyReads: true,
    skipsHidden: true,
    skipsIgnored: true,
    values: {
      text: `-e|--regexp ${CONTEXT} -C|--context -t|--type -T|--type-not -r|--replace -d|--max-depth -M|--max-columns
        -j|--threads --color --colors --sort --sortr -E|--encoding --max-filesize --engine --type-add`,
      file: "-f|--file --ignore-file",
      include: "-g|--glob --iglob",
      program: "--pre --hostname-bin",
    },
    plain: `${SEARCH} -S|--smart-case -U|--multiline -N|--no-line-number -P|--pcre2 -p|--pretty -0 --heading
      --no-heading --no-ignore --no-ignore-vcs --no-config --json --column --vimgrep --stats --trim --count-matches
      --case-sensitive --multiline-dotall --passthru --max-columns-preview --crlf --one-file-system --no-unicode
      --include-zero --binary --search-zip --no-context-separator --no-mmap`,
    guarded: "--pre --hostname-bin",
    instead: "-e -f --files",
    undoneBy: { "--files": "--json -l -c --count-matches --files-without-match" },
    when: {
      "--files": { operands: ["text", "file"] },
      "-L|--follow": { follows: true },
      "-.|--hidden -u|--unrestricted -t --ignore-file --no-require-git": { skipsHidden: false },
      "-u --no-ignore --no-ignore-vcs --ignore-file --no-require-git": { skipsIgnored: false },
    },
  },
  "sed gsed": {
    operands: ["sed", "file"],
    touches: "named",
    values: { text: "--line-length", sed: "-e|--expression", file: "-f|--file", suffix: "-i" },
    attached: "-i|-I|--in-place",
    plain: `-n|--quiet|--silent -E|-r|--regexp-extended -z|--null-data -s|--separate -u|--unbuffered --posix
      --follow-symlinks --debug --sandbox`,
    guarded: "-f",
    instead: "-e -f",
    onlyReads: true,
    when: { "-i": { onlyReads: false } },
  },
  "awk gawk mawk nawk": {
    operands: ["awk", "file"],
    syntax: "ordered",
    touches: "named",
    values: { text: "-F|--field-separator -v|--assign", awk: "-e|--source", file: "-f|--file" },
    plain: "-b -c|--traditional -P|--posix -M|--bignum -k|--csv -V|--version",
    guarded: "-f -E|--exec -i|--include -l|--load -W -D|--debug",
    instead: "-e -f",
  },
  jq: {
    operands: ["jq", "file"],
    touches: "named",
    values: { text: "--indent --arg --argjson", file: "--slurpfile --rawfile --argfile" },
    named: "--arg --argjson --slurpfile --rawfile --argfile",
    plain: `-s|--slurp -r|--raw-output -c|--compact-output -n|--null-input -e|--exit-status -S|--sort-keys -R|--raw-input
      -j|--join-output -a|--ascii-output -C|--color-output -M|--monochrome-output --tab --stream --seq --unbuffered
      --raw-output0 --args --jsonargs`,
    guarded: "-f|--from-file -L|--library-path --run-tests",
  },
};
