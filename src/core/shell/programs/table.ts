import { oncePer } from "../../once.ts";
import { FILES } from "./files.ts";
import { GIT } from "./git.ts";
import { JAVASCRIPT } from "./javascript.ts";
import type { Program, Role, Table } from "./program.ts";
import { TEXT } from "./text.ts";
import { TOOLCHAINS } from "./toolchains.ts";
import { WRAPPERS } from "./wrappers.ts";

interface Row {
  /** The first of its spellings. */
  readonly name: string;
  readonly program: Program;
}

export interface Flag {
  /** The first of its spellings. */
  readonly name: string;
  /** The role of its value, if it takes one. */
  role?: Role;
  attached?: true;
  named?: true;
  guarded?: true;
}

/** The flags or names in a cell of the table, each as its spellings. */
export function spellingsIn(cell = ""): string[][] {
  return (cell.match(/\S+/g) ?? []).map((item) => item.split("|"));
}

/** Finds the row for a name. A line names few programs, so a row's names are read only when one may be among them. */
export const rowFinder = oncePer((table: Table): ((name: string) => Row | undefined) => {
  const cells = Object.keys(table);
  const found = new Map<string, Row>();
  return (name) => {
    if (found.has(name)) return found.get(name);
    for (const cell of cells) {
      const spellings = cell.includes(name) && spellingsIn(cell).find((each) => each.includes(name));
      if (spellings) found.set(name, { name: spellings[0] ?? name, program: table[cell] as Program });
    }
    return found.get(name);
  };
});

/** Every flag that a row names, by each of its spellings. */
export const flagsOf = oncePer((program: Program): ReadonlyMap<string, Flag> => {
  const flags = new Map<string, Flag>();
  const add = (cell: string | undefined, facts: Partial<Flag> = {}) => {
    for (const [name = "", ...others] of spellingsIn(cell)) {
      const flag = Object.assign(flags.get(name) ?? { name }, facts);
      for (const spelling of [name, ...others]) flags.set(spelling, flag);
    }
  };
  add(program.attached, { role: "text", attached: true });
  for (const [role, cell] of Object.entries(program.values ?? {})) add(cell, { role: role as Role });
  add(program.named, { named: true });
  add(program.guarded, { guarded: true });
  for (const cell of [program.plain, program.instead, ...Object.keys(program.when ?? {})]) add(cell);
  return flags;
});

/** The flags of a row that have a spelling with this start. */
export function flagsStarting(start: string, program: Program): Flag[] {
  return [...flagsOf(program)].flatMap(([spelling, flag]) => (spelling.startsWith(start) ? flag : []));
}

/** Whether a flag changes what the other words are, or which files they reach. */
export function changesOthers({ name }: Flag, program: Program): boolean {
  const { when = {}, instead, values: { include, exclude, destination, folder } = {} } = program;
  const named = spellingsIn([...Object.keys(when), instead, include, exclude, destination, folder].join(" "));
  return named.some(([first = ""]) => flagsOf(program).get(first)?.name === name);
}

const FINDERS = [JAVASCRIPT, TOOLCHAINS, WRAPPERS, GIT, TEXT, FILES].map(rowFinder);

/** The program that a command word stands for, without its folder, version or extension: `/usr/bin/python3.12`. */
export function programName(word: string): string {
  return word
    .slice(word.lastIndexOf("/") + 1)
    .toLowerCase()
    .replace(/(?<=.)(@.*|\.(exe|cmd|[cm]?js))$/s, "")
    .replace(/^(python\d)\.\d+$/, "$1");
}

export function programOf(name: string): Program | undefined {
  for (const find of FINDERS) {
    const row = find(name);
    if (row !== undefined) return row.program;
  }
  return undefined;
}
