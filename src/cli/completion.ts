import { Argument, type Command } from "commander";
import { examples } from "./options.ts";
import { print } from "./output.ts";

const SCRIPTS = {
  bash: (words: Words) => bashScript(words),
  zsh: (words: Words) => `autoload -U +X bashcompinit && bashcompinit\n${bashScript(words)}`,
  fish: (words: Words) => {
    const when = (name: string) => (name === "" ? "__fish_use_subcommand" : `__fish_seen_subcommand_from ${name}`);
    return words.map(([name, offered]) => `complete -c remit -n '${when(name)}' -a '${offered.join(" ")}'`).join("\n");
  },
};

/** For each command, what may follow it. The empty name stands for `remit` itself. */
type Words = readonly (readonly [name: string, offered: readonly string[]])[];

export function define(command: Command): void {
  command
    .description("print a script that completes commands and options in a shell")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .addHelpText("after", examples("source <(remit completion bash)", "remit completion fish | source"))
    .action((shell: keyof typeof SCRIPTS) => {
      const commands = command.parent?.commands ?? [];
      const names = commands.map((each) => each.name());
      print(SCRIPTS[shell]([["", names], ...commands.map((each) => [each.name(), wordsAfter(each)] as const)]));
    });
}

function wordsAfter({ options, commands, registeredArguments }: Command): string[] {
  const words = [
    ...options.flatMap(({ long }) => long ?? []),
    ...registeredArguments.flatMap(({ argChoices }) => argChoices ?? []),
    ...commands.flatMap((inner) => [inner.name(), ...wordsAfter(inner)]),
  ];
  return [...new Set(words)];
}

function bashScript(words: Words): string {
  return [
    "_remit() {",
    '  local offered="" name=""',
    `  [ "$COMP_CWORD" -gt 1 ] && name=\${COMP_WORDS[1]}`,
    '  case "$name" in',
    ...words.map(([name, offered]) => `    '${name}') offered='${offered.join(" ")}' ;;`),
    "  esac",
    `  COMPREPLY=($(compgen -W "$offered" -- "\${COMP_WORDS[COMP_CWORD]}"))`,
    "}",
    "complete -o default -F _remit remit",
  ].join("\n");
}
