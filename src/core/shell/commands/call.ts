import type { Field } from "../field.ts";
import { limit } from "../limits.ts";
import type { Program, Role } from "../programs/program.ts";
import { flagsOf, flagsStarting, programName, programOf, spellingsIn } from "../programs/table.ts";
import { type GivenFlag, type Operand, RUNS_REST, type Use } from "./call-parts.ts";
import { CallReader } from "./call-reader.ts";

/** A command, read by its program's row in the table. */
export class Call {
  readonly name: string;
  /** Whether the table has the program. */
  readonly listed: boolean;
  /** The row of the program, or of its subcommand. */
  row: Program;
  /** That row, as its flags change it. */
  program: Program;
  readonly flags: GivenFlag[] = [];
  /** Subcommands, by their first spelling, then the other operands. */
  readonly operands: Operand[] = [];
  readonly uses: Use[] = [];
  /** The words that stand where a flag could, but are not known. */
  readonly unsure: Field[] = [];
  /** The words that make up each known flag before a subcommand or a wrapped command, and each guarded flag. */
  readonly globalWords = new Set<Field>();
  readonly guardedWords = new Set<Field>();
  /** Flags that hide or change other words, but could themselves be the value of a flag that the table lacks. */
  readonly ambiguous: Field[] = [];
  subcommands = 0;
  /** Whether a flag that the table lacks follows the last subcommand. */
  hasUnlistedFlag = false;
  readonly #flagNames = new Set<string>();

  constructor(readonly words: readonly Field[]) {
    limit(words.length, "words");
    this.name = programName(words[0]?.text ?? "");
    const row = programOf(this.name);
    this.listed = row !== undefined;
    this.row = this.program = row ?? {};
    new CallReader(this).read();
  }

  addFlags(...flags: GivenFlag[]): void {
    limit(this.flags.push(...flags), "words");
    for (const { name } of flags) this.#flagNames.add(name);
  }

  /** Adds an argument for code of the project's own, or for whatever stands behind `--`. */
  passOn(field: Field): void {
    const passed = new Call([{ text: "" }, field]);
    this.addFlags(...passed.flags);
    this.operands.push(...passed.operands);
    this.uses.push(...passed.uses);
    this.unsure.push(...passed.unsure);
  }

  /** Whether it has one of the flags in a cell of the table. */
  has(cell: string | undefined): boolean {
    const known = flagsOf(this.row);
    return spellingsIn(cell).some(([name = ""]) => this.#flagNames.has(known.get(name)?.name ?? name));
  }

  fieldsAs(...roles: Role[]): Field[] {
    return this.uses.filter(({ role }) => roles.includes(role)).map(({ field }) => field);
  }

  /** Whether a flag that the table lacks could change where the command that it runs starts, or how that is run. */
  hidesCommand(): boolean {
    const runsMore = this.uses.some(({ role, isOperand }) => isOperand && RUNS_REST.has(role));
    return this.hasUnlistedFlag && (runsMore || this.program.input === "line" || this.program.syntax === "ordered");
  }

  /** Whether a flag that its verdict may rest on is taken back, as `--cached` is by `--no-cached`. */
  undoesFlag(): boolean {
    if (Object.entries(this.row.undoneBy ?? {}).some((cells) => cells.every((cell) => this.has(cell)))) return true;
    return this.flags
      .filter(({ name, known }) => !known && /^--no-./.test(name))
      .flatMap(({ name }) => flagsStarting(name.replace("no-", ""), this.row))
      .some(({ name }) => this.#flagNames.has(name));
  }
}
