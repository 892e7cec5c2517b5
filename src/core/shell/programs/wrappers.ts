import type { Program, Table } from "./program.ts";

const WRAPPER: Program = { operands: ["command"], touches: "none" };
const AFTER_ONE: Program = { ...WRAPPER, operands: ["text", "command"] };

/** Programs whose job is to run another command, and the shell's own. */
export const WRAPPERS: Table = {
  "nohup builtin busybox chronic unbuffer": WRAPPER,
  "cross-env": { ...WRAPPER, assigns: true, packaged: true },
  shx: { ...WRAPPER, packaged: true, expands: true },
  env: {
    ...WRAPPER,
    values: { text: "-u|--unset", folder: "-C|--chdir", joined: "-S|--split-string" },
    plain: "-i|-|--ignore-environment -0|--null",
    assigns: true,
    // It splits by rules of its own, which are near the shell's but not the same.
    when: { "-S": { opaque: true } },
  },
  command: { ...WRAPPER, plain: "-p", when: { "-v -V": { operands: ["text"] } } },
  exec: { ...WRAPPER, values: { text: "-a" }, plain: "-c -l", guarded: "-a" },
  time: { ...WRAPPER, values: { text: "-f|--format", file: "-o|--output" }, plain: "-p -v|--verbose -l -a|--append" },
  "timeout gtimeout": {
    ...AFTER_ONE,
    values: { text: "-s|--signal -k|--kill-after" },
    plain: "--preserve-status --foreground -v|--verbose",
  },
  nice: { ...WRAPPER, values: { text: "-n|--adjustment" } },
  ionice: { ...WRAPPER, values: { text: "-c|--class -n|--classdata" } },
  stdbuf: { ...WRAPPER, values: { text: "-i|--input -o|--output -e|--error" } },
  setsid: { ...WRAPPER, plain: "-f|--fork -w|--wait" },
  caffeinate: { ...WRAPPER, plain: "-d -i -m -s -u" },
  "taskset chrt": { ...AFTER_ONE, plain: "-c -f -r -b -i" },
  flock: {
    operands: ["file", "command"],
    values: { text: "-w|--timeout", line: "-c|--command" },
    plain: "-n|--nonblock -s|--shared -x|--exclusive",
  },
  "sudo doas": {
    ...WRAPPER,
    values: { text: "-u|--user -g|--group -p|--prompt", folder: "-D|--chdir" },
    plain: "-n|--non-interactive -E|--preserve-env -H|--set-home",
    assigns: true,
    guarded: "-s|--shell -i|--login -e|--edit",
  },
  "su runuser script": { values: { line: "-c|--command" }, opaque: true },
  xargs: {
    ...WRAPPER,
    values: { text: "-I -n|--max-args -P|--max-procs -L -s|--max-chars -d|--delimiter -E", file: "-a|--arg-file" },
    attached: "-i|--replace",
    feeds: true,
    plain: "-0|--null -r|--no-run-if-empty -t|--verbose",
  },
  parallel: { operands: ["joined"], values: { text: "-j|--jobs" }, opaque: true },
  watch: {
    ...WRAPPER,
    operands: ["joined"],
    values: { text: "-n|--interval" },
    plain: "-d|--differences -t|--no-title -c|--color",
    when: { "-x|--exec": WRAPPER },
  },
  ssh: {
    operands: ["text", "joined"],
    values: { text: "-p -l -o -J", file: "-i -F" },
    plain: "-t -T -q -v -n",
    guarded: "-o -F",
  },
  "sh bash dash ash ksh zsh": {
    operands: ["program", "maybe"],
    values: { option: "-o", text: "-O", file: "--rcfile|--init-file" },
    plain: "-e -u -x -v -n -l|--login --norc --noprofile --version",
    guarded: "-O -i --rcfile",
    input: "line",
    searchesPath: true,
    launches: true,
    when: { "-c": { operands: ["line", "text"], touches: "none" }, "-s": { operands: ["text"] } },
  },
  "fish csh tcsh": { values: { line: "-c|--command" }, opaque: true },
  eval: { ...WRAPPER, operands: ["joined"] },
  "source .": { operands: ["program", "maybe"], searchesPath: true },
  trap: { operands: ["line", "text"], opaque: true },
  "alias readonly let shopt enable hash mapfile readarray getopts fc bind complete compgen jobs": { opaque: true },
  read: {
    operands: ["variable"],
    values: { text: "-d -n -N -p -t -u -i", variable: "-a" },
    touches: "none",
  },
  set: { operands: ["text"], touches: "none" },
  "cd pushd popd": { operands: ["text"], touches: "none" },
  "test [ export local declare typeset": { operands: ["text"], touches: "none" },
  unset: { operands: ["variable"], touches: "none", guarded: "-f" },
};
