import type { Program, Table } from "./program.ts";

const REVISIONS: Program = { operands: ["revision"] };
const MESSAGE = "-m|--message";
const REMOTE = "--upload-pack --receive-pack --exec";

const HISTORY: Program = {
  ...REVISIONS,
  values: {
    text: "--grep --author --committer --since --until --after --before -S -G -n|--max-count --skip --date",
    file: "--output -O",
  },
  // Their values are always attached, and are no paths.
  attached: "--format --pretty --word-diff-regex",
  plain: "--text --oneline --all --graph --stat --name-only --name-status --no-merges --cached -p -i",
  guarded: "--ext-diff",
  when: { "--no-index": { operands: ["tree"] } },
};

const MERGE: Program = {
  ...REVISIONS,
  rewrites: true,
  values: { text: "-X|--strategy-option", file: "-F|--file" },
  plain: "--no-ff --squash",
  guarded: "-s|--strategy",
};

/** It changes or deletes the files that its patterns match. */
const CHANGER: Program = { operands: ["target"], expands: true };

const FETCH: Program = { operands: ["maybe", "text"], guarded: `-s|--strategy ${REMOTE}` };

const FROM_FILE = "--pathspec-from-file";

const COMMANDS: Table = {
  "status blame annotate describe rev-parse ls-files ls-tree cat-file merge-base show-ref check-ignore name-rev":
    REVISIONS,
  // Here `-n` takes no value.
  shortlog: { ...HISTORY, values: { file: "--output" } },
  diff: { ...HISTORY, compares: true },
  "log show whatchanged rev-list diff-tree diff-index range-diff for-each-ref": HISTORY,
  reflog: { ...HISTORY, implies: { "--delete": /^(expire|delete|drop)$/ }, guarded: "--delete --ext-diff" },
  grep: {
    operands: ["text", "revision"],
    values: { text: "-e -A -B -C -m|--max-count --max-depth", file: "-f" },
    plain: "-n -i -l -w -E -F -P -I -c -h -o -v",
    instead: "-e -f",
    guarded: "-O|--open-files-in-pager --no-index --no-exclude-standard",
    when: { "--untracked": { operands: ["text", "tree"], touches: "here", expands: true } },
  },
  "add stage": {
    ...REVISIONS,
    stages: "operands",
    values: { text: "--chmod" },
    plain: "-A|--all -N|--intent-to-add -v|--verbose --ignore-errors --sparse",
    guarded: `-i|--interactive --no-update --no-dry-run --no-patch ${FROM_FILE}`,
    when: { "-f|--force": { forced: true }, "-u|--update -n|--dry-run -p|--patch": { stages: "none" } },
  },
  commit: {
    ...REVISIONS,
    values: { text: `${MESSAGE} --author --date --trailer -C -c --fixup --squash`, file: "-F|--file -t|--template" },
    plain: "-a|--all -n|--no-verify -s|--signoff -q|--quiet -v --amend --allow-empty --no-edit --no-gpg-sign",
    attached: "-S|--gpg-sign -u|--untracked-files",
    guarded: `--interactive ${FROM_FILE}`,
  },
  branch: {
    operands: ["text"],
    values: { text: "--sort --format" },
    plain: "-a|--all -r|--remotes -l|--list -m|--move",
    guarded: "-d|--delete -D -M -C -f|--force",
  },
  tag: {
    operands: ["text"],
    values: { text: `${MESSAGE} --sort --format`, file: "-F|--file" },
    plain: "-a|--annotate -s|--sign",
    guarded: "-d|--delete -f|--force",
  },
  switch: {
    rewrites: true,
    operands: ["text"],
    values: { text: "-c|--create" },
    plain: "-q|--quiet",
    guarded: "-f|--force|--discard-changes -C|--force-create --orphan",
    when: { "-c": { rewrites: "operands" }, "-f --orphan": { rewrites: true } },
  },
  checkout: {
    ...CHANGER,
    rewrites: true,
    values: { text: "-b" },
    plain: "-q|--quiet",
    guarded: `-f|--force -B ${FROM_FILE}`,
    when: { "-b": { rewrites: "operands" }, "-f": { rewrites: true } },
  },
  restore: {
    ...CHANGER,
    rewrites: true,
    values: { text: "-s|--source" },
    plain: "-q|--quiet",
    guarded: FROM_FILE,
    when: {
      "-S|--staged": { ...REVISIONS, rewrites: false },
      "-W|--worktree": { operands: ["target"], rewrites: true },
    },
  },
  reset: {
    ...REVISIONS,
    guarded: `--hard --merge ${FROM_FILE}`,
    when: { "--hard --merge --keep": { rewrites: true } },
  },
  clean: { ...CHANGER, rewrites: true, plain: "-n|--dry-run", guarded: "-f|--force -i|--interactive" },
  rm: {
    ...CHANGER,
    plain: "-r -f|--force -q|--quiet --ignore-unmatch",
    guarded: FROM_FILE,
    when: { "--cached": REVISIONS },
  },
  mv: { operands: ["target"], last: "destination", makes: "copy" },
  stash: {
    ...REVISIONS,
    rewrites: true,
    values: { text: MESSAGE, file: "--output" },
    implies: { "--delete": /^(drop|clear)$/ },
    guarded: `--delete -a|--all -u|--include-untracked --ext-diff ${FROM_FILE}`,
    when: { "-u": { stages: "all" }, "-a": { stages: "all", forced: true } },
  },
  merge: { ...MERGE, values: { ...MERGE.values, text: `${MESSAGE} -X|--strategy-option` } },
  "cherry-pick revert": { ...MERGE, guarded: "--strategy" },
  rebase: { ...MERGE, values: { ...MERGE.values, line: "-x|--exec" }, guarded: "-x -s|--strategy" },
  push: {
    operands: ["maybe", "text"],
    values: { text: "-o|--push-option" },
    plain: "-u|--set-upstream -n|--dry-run",
    implies: { "--force": /^\+/, "--delete": /^:./, "--exec": /^ext::/ },
    guarded: `-f|--force --force-with-lease -d|--delete --mirror --prune ${REMOTE}`,
  },
  "fetch ls-remote": FETCH,
  pull: { ...FETCH, rewrites: true },
  clone: { guarded: `-u -c|--config --template ${REMOTE}` },
  init: { stages: "afresh", values: { text: "-b|--initial-branch" }, guarded: "--template --separate-git-dir" },
  archive: { ...REVISIONS, values: { file: "-o|--output" }, guarded: `--remote ${REMOTE}` },
  "apply am": { rewrites: true, operands: ["file"], guarded: "--unsafe-paths" },
  config: {
    // A name followed by a value sets it, and many settings name a program.
    operands: ["text", "setting"],
    values: { file: "-f|--file" },
    commands: { get: { operands: ["text"] } },
    guarded: "-e|--edit --unset --unset-all --remove-section --rename-section",
    when: { "--get --get-all --get-regexp": { operands: ["text"] } },
  },
  remote: {
    implies: { "--change": /^(add|remove|rm|rename|prune|update|set-.*)$/, "--connect": /^show$/ },
    guarded: "--change --connect",
  },
  worktree: { implies: { "--delete": /^(remove|prune)$/ }, guarded: "--delete" },
  submodule: {
    rewrites: true,
    commands: { foreach: { operands: ["joined"], plain: "--recursive" } },
    plain: "-q|--quiet",
  },
  bisect: {
    rewrites: true,
    commands: {
      run: { operands: ["command"], rewrites: true },
      "visualize view": { operands: ["command"], opaque: true },
    },
  },
  "difftool mergetool": { ...REVISIONS, values: { line: "-x|--extcmd" }, guarded: "-x -t|--tool" },
  "filter-branch": { opaque: true },
  "*": { rewrites: true },
};

export const GIT: Table = {
  git: {
    values: { folder: "-C", text: "-c --config-env --namespace", file: "--git-dir --work-tree" },
    plain: "-P|--no-pager --no-optional-locks --literal-pathspecs --no-replace-objects -v|--version",
    guarded: "-c --config-env --exec-path --git-dir --work-tree -p|--paginate --icase-pathspecs",
    commands: COMMANDS,
  },
};
