import type { Program, Table } from "./program.ts";

const READER: Program = { operands: ["file"], touches: "named" };
const LISTER: Program = { operands: ["file"], touches: "here" };
const REMOVER: Program = { operands: ["target"], touches: "named" };

const COPIER: Program = {
  operands: ["tree"],
  last: "destination",
  values: { destination: "-t|--target-directory", suffix: "-S|--suffix" },
  plain: "-f|--force -T|--no-target-directory -r -R --recursive -a -p -v|--verbose -n -i -u",
  touches: "named",
  makes: "copy",
};

/** Programs that list, make, move and remove files. */
export const FILES: Table = {
  "ls dir vdir": {
    ...LISTER,
    values: { text: "--ignore --hide --sort --format --time-style" },
    onlyReads: true,
    plain: "-l -a -A -h -t -r -R -d -F",
  },
  tree: { ...LISTER, values: { text: "-L -I -P", file: "-o" }, guarded: "-R" },
  du: { ...LISTER, values: { text: "-d|--max-depth --exclude" }, guarded: "--files0-from" },
  "df realpath readlink": READER,
  stat: { ...READER, values: { text: "-c|--format --printf" } },
  file: { ...READER, guarded: "-f|--files-from -C|--compile" },
  find: {
    ...LISTER,
    syntax: "words",
    feeds: true,
    values: {
      text: `-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -type -xtype
        -maxdepth -mindepth -size -perm -user -group -mtime -mmin -atime -amin -ctime -cmin -newermt -printf`,
      file: "-newer -anewer -cnewer -samefile -fprint -fprint0 -fprintf -fls",
      command: "-exec -execdir -ok -okdir",
    },
    plain: "-o -a -or -and -not -prune -print -print0 -empty",
    guarded: "-delete -exec -execdir -ok -okdir -files0-from",
    when: { "-delete": { operands: ["target"] }, "-L -follow": { follows: true } },
  },
  "fd fdfind": {
    ...LISTER,
    operands: ["text", "file"],
    values: {
      text: "-e|--extension -t|--type -d|--max-depth -E|--exclude",
      file: "--search-path",
      folder: "-C|--base-directory",
      command: "-x|--exec -X|--exec-batch",
    },
    guarded: "-x -X",
    feeds: true,
  },
  mkdir: { ...READER, values: { text: "-m|--mode" } },
  touch: { ...READER, values: { text: "-d|--date -t", file: "-r|--reference" } },
  truncate: { ...READER, values: { text: "-s|--size", file: "-r|--reference" } },
  tee: READER,
  rm: { ...REMOVER, plain: "-r|-R|--recursive -f|--force", guarded: "--no-preserve-root" },
  "rmdir unlink shred mkfifo": REMOVER,
  "rimraf del del-cli premove": { ...REMOVER, values: { folder: "--cwd" }, packaged: true, expands: true },
  "cpy cpx cpr ncp copyfiles": {
    operands: ["tree"],
    last: "target",
    values: { text: "-u|--up -e|--exclude", folder: "--cwd", line: "-c|--command" },
    packaged: true,
    expands: true,
  },
  // Taking the rights to a folder takes those to all that it holds.
  "chmod chown chgrp": { ...REMOVER, plain: "-R|--recursive" },
  cp: { ...COPIER, guarded: "--parents -L|--dereference", when: { "-s|--symbolic-link -l|--link": { makes: "link" } } },
  mv: { ...COPIER, operands: ["target"] },
  "ln link": { ...COPIER, operands: ["target"], makes: "link" },
  install: { ...COPIER, guarded: "--strip-program" },
  rsync: {
    operands: ["tree"],
    last: "target",
    values: { line: "-e|--rsh", text: "--exclude --include" },
    guarded: `-e --rsync-path --del --delete --delete-before --delete-during --delete-delay --delete-after
      --delete-excluded --remove-source-files --files-from -L|--copy-links`,
  },
  tar: {
    syntax: "bundle",
    operands: ["tree"],
    plain: "-c|--create -t|--list -v|--verbose -z|--gzip -j|--bzip2 -J|--xz --zstd --exclude-vcs -p",
    // It reads escapes in names, so `\056env` is `.env`.
    guardedWords: /\\/,
    values: {
      maybe: "-b|--blocking-factor -g|--listed-incremental -H|--format -K -N -V",
      archive: "-f|--file",
      file: "-X|--exclude-from",
      folder: "-C|--directory",
      exclude: "--exclude",
      program: "--to-command -I|--use-compress-program",
    },
    guarded: `-x|--extract|--get -I|--use-compress-program -F|--info-script|--new-volume-script -T|--files-from
      -h|--dereference --to-command --checkpoint-action --rsh-command --rmt-command --remove-files --delete --add-file`,
  },
  zip: {
    operands: ["file", "tree"],
    follows: true,
    guarded: "-m|--move -T|--test --unzip-command -@ -R|--recurse-patterns",
  },
  "gzip gunzip bzip2 bunzip2 xz unxz zstd": {
    operands: ["archive"],
    touches: "named",
    guarded: "-r|--recursive -N|--name -S|--suffix --files --files0 --filelist",
  },
};
