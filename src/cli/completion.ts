import { Argument, type Command } from "commander";
import { examples } from "./options.ts";
import { print } from "./output.ts";

const SCRIPTS = {
  bash: bashScript,
  zsh: (program: Command) => `autoload -U +X bashcompinit && bashcompinit\n${bashScript(program)}`,
  fish: fishScript,
};

export function define(command: Command): void {
  command
    .description("print a script that completes commands and options in a shell")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .addHelpText("after", examples("source <(remit completion bash)", "remit completion fish | source"))
    .action((shell: keyof typeof SCRIPTS) => print(SCRIPTS[shell](command.parent as Command)));
}

/** A command or subcommand, and what may follow it. */
interface Place {
  /** Such as `remit audit verify`. */
  readonly path: string;
  readonly words: readonly string[];
  readonly flags: readonly string[];
  /** The flags that take a value, each with its choices, if it has any. */
  readonly valued: readonly (readonly [flag: string, choices: readonly string[]])[];
}

function placesIn(command: Command, path = command.name()): Place[] {
  const { commands, registeredArguments, parent } = command;
  const options = [...command.options, ...(parent?.options ?? []).filter(({ long }) => long !== "--version")];
  const place: Place = {
    path,
    words: [...commands.map((each) => each.name()), ...registeredArguments.flatMap((each) => each.argChoices ?? [])],
    flags: [...new Set([...options.flatMap(({ long }) => long ?? []), "--help"])],
    valued: options.flatMap(({ long, required, argChoices = [] }) => (long && required ? [[long, argChoices]] : [])),
  };
  return [place, ...commands.flatMap((inner) => placesIn(inner, `${path} ${inner.name()}`))];
}

/** Where it offers nothing, Bash completes the names of files. */
function bashScript(program: Command): string {
  const places = placesIn(program);
  const offers = ({ path, words, flags, valued }: Place) => [
    ...valued.map(([flag, choices]) => `    '${path}:${flag}:'*) offered='${choices.join(" ")}' ;;`),
    `    '${path}:'*:-*) offered='${flags.join(" ")}' ;;`,
    `    '${path}:'*) offered='${words.join(" ")}' ;;`,
  ];
  return [
    "_remit() {",
    `  local place=remit word offered="" current=\${COMP_WORDS[COMP_CWORD]}`,
    `  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do`,
    `    case "$place $word" in ${places.map(({ path }) => `'${path}'`).join("|")}) place="$place $word" ;; esac`,
    "  done",
    `  case "$place:\${COMP_WORDS[COMP_CWORD-1]}:$current" in`,
    "    remit:--policy:* | remit:--state:*) ;;",
    ...places.flatMap(offers),
    "  esac",
    `  COMPREPLY=($(compgen -W "$offered" -- "$current"))`,
    "}",
    "complete -o default -F _remit remit",
  ].join("\n");
}

function fishScript(program: Command): string {
  const lines = placesIn(program).map(({ path, words, flags }) => {
    const [, ...names] = path.split(" ");
    const when = names.map((name) => `__fish_seen_subcommand_from ${name}`).join("; and ") || "__fish_use_subcommand";
    return `complete -c remit -n '${when}' -a '${[...words, ...flags].join(" ")}'`;
  });
  return lines.join("\n");
}
