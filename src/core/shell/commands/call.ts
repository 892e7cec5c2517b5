import { ANYTHING, exact, type Field, isSingle, UNKNOWN } from "../field.ts";
import { limit } from "../limits.ts";
import type { Program, Role } from "../programs/program.ts";
import { type Flag, flagsOf, programName, programOf, rowFinder, spellingsIn } from "../programs/table.ts";
import type { GivenFlag, Operand, Use } from "./call-parts.ts";

const RUNS_REST: ReadonlySet<Role> = new Set(["command", "joined"]);

/** A command, read by its program's row in the table. */
export class Call {
  readonly name: string;
  /** Whether the table has the program. */
  readonly listed: boolean;
  /** The row in force: that of its subcommand, changed by its flags. */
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
  /** Flags that hide the words after them, but could themselves be the value of a flag that the table lacks. */
  readonly ambiguous: Field[] = [];
  subcommands = 0;
  #row: Program;
  #own: Field[] = [];
  readonly #names = new Set<string>();
  #at = 1;
  #doubtful = false;
  #hasUnlistedFlag = false;

  constructor(readonly words: readonly Field[]) {
    limit(words.length, "words");
    this.name = programName(words[0]?.text ?? "");
    const row = programOf(this.name);
    this.listed = row !== undefined;
    this.#row = this.program = row ?? {};
    let flagsEnded = false;
    for (let field = this.#next(); field; field = this.#next()) {
      const bundled = this.#row.syntax === "bundle" && this.#at === 2 && /^[a-zA-Z]+$/.test(field.text);
      if (flagsEnded) this.#readOperand(field, true);
      else if (field.text === "--") flagsEnded = this.#endFlags(field);
      else if (bundled) for (const letter of field.text) this.#readFlags({ text: `-${letter}` });
      else if (/^-./s.test(field.text) || flagsOf(this.#row).has(field.text)) this.#readFlags(field);
      else this.#readOperand(field, false);
    }
    this.#assignRoles();
  }

  has(cell: string | undefined): boolean {
    const known = flagsOf(this.#row);
    return spellingsIn(cell).some(([name = ""]) => this.#names.has(known.get(name)?.name ?? name));
  }

  /** Whether it runs another command that may start at another word, since a flag before it is not in the table. */
  hidesCommand(): boolean {
    const runsMore = this.uses.some(({ role, isOperand }) => isOperand && RUNS_REST.has(role));
    return this.#hasUnlistedFlag && (runsMore || this.program.input === "line");
  }

  #note(...flags: GivenFlag[]): void {
    limit(this.flags.push(...flags), "words");
    for (const { name } of flags) this.#names.add(name);
  }

  #next(): Field | undefined {
    return this.words[this.#at++];
  }

  #takeRest(): Field[] {
    const rest = this.words.slice(this.#at);
    this.#at = this.words.length;
    return rest;
  }

  #endFlags(word: Field): true {
    if (this.#doubtful) this.ambiguous.push(word);
    this.#doubtful = false;
    return true;
  }

  #readFlags(field: Field): void {
    const known = flagsOf(this.#row);
    const { text } = field;
    if (!isSingle(field)) this.unsure.push(field);
    const cut = text.includes("=") ? text.indexOf("=") : text.length;
    const whole = this.#row.syntax === "words";
    const name = text.slice(whole && text.startsWith("--") ? 1 : 0, cut);
    const value = cut < text.length ? { text: text.slice(cut + 1) } : undefined;
    if (whole || name.startsWith("--") || (name.length !== 2 && known.has(name))) {
      this.#readLongFlag(field, name, value);
      return;
    }
    // Kept whole as well, for programs whose long flags have one dash.
    if (name.length > 2) this.#note({ name, value, known: true });
    this.#readCluster(field);
  }

  #readCluster(field: Field): void {
    const { text } = field;
    for (let at = 1; at < text.length; at++) {
      const flag = flagsOf(this.#row).get(`-${text[at]}`);
      const rest = text.slice(at + 1);
      if (text[at] === UNKNOWN) this.unsure.push(field);
      if (!flag && at > 1 && /\W/.test(text.charAt(at))) break;
      // Any letter that the table lacks could take the rest as its value.
      if (!flag && at < 8 && /^\w./s.test(rest)) this.uses.push({ role: "maybe", field: { text: rest } });
      if (!flag) this.#giveUnlisted(`-${text[at]}`, /^\W/.test(rest) ? { text: rest } : undefined);
      else this.#give(flag, field, flag.role && rest !== "" ? { text: rest } : undefined);
      if (flag?.role) break;
    }
  }

  #readLongFlag(field: Field, name: string, value: Field | undefined): void {
    const known = flagsOf(this.#row);
    const flag = known.get(name);
    if (flag) {
      this.#give(flag, field, value);
      return;
    }
    if (name.includes(UNKNOWN)) this.unsure.push(field);
    // Many programs take the start of a long flag for the whole. It may also be a flag of its own, so it hides no word.
    const meant = name.startsWith("--") ? [...known].filter(([spelling]) => spelling.startsWith(name)) : [];
    for (const [, { name: full, guarded, role }] of meant) {
      this.#give({ name: full, ...(guarded && { guarded }) }, field);
      if (role && role !== "text" && role !== "include" && role !== "exclude") {
        this.uses.push({ role, field: value ?? this.words[this.#at] ?? ANYTHING });
      }
    }
    this.#giveUnlisted(name, value);
  }

  #giveUnlisted(name: string, value: Field | undefined): void {
    this.#note({ name, value, known: false });
    if (value) this.uses.push({ role: "maybe", field: value });
    this.#doubtful = !value && !/^-\d$/.test(name);
    this.#hasUnlistedFlag ||= this.#doubtful;
  }

  #give(flag: Flag, word: Field, attached?: Field): void {
    const start = this.#at;
    if (flag.named) this.#next();
    const value = attached ?? (flag.role && !flag.attached ? this.#next() : undefined);
    // On BSD the suffix of `sed -i` is a word of its own.
    if (flag.attached && !attached && this.words[this.#at]?.text === "") this.#next();
    const taken = this.words.slice(start, this.#at);
    if (this.#doubtful && taken.length > 0) this.ambiguous.push(word);
    for (const field of [word, ...taken]) {
      if (this.#row.commands || this.#row.operands?.[0] === "command") this.globalWords.add(field);
      if (flag.guarded) this.guardedWords.add(field);
    }
    this.unsure.push(...taken.filter((field) => !isSingle(field)));
    this.#note({ name: flag.name, value, guarded: flag.guarded, known: true });
    // Within a cluster, an earlier letter could take all the rest as its value.
    this.#doubtful &&= !flag.role && /^-\w\w/.test(word.text);
    this.#applyFlags();
    if (!value) return;
    // Some programs read no flags after their first file.
    const late = this.#own.length > 0 && this.program.touches === "named" && this.program.operands?.[0] === "file";
    const role = late && flag.role === "text" && !attached ? "maybe" : (flag.role ?? "maybe");
    this.uses.push({ role, field: value, ...(RUNS_REST.has(role) && { rest: this.#takeCommand() }) });
  }

  /** The rest of a command that a flag starts. `find` goes on after `;` or `{} +`. */
  #takeCommand(): Field[] {
    const start = this.#at;
    const rest = this.#takeRest();
    const end = rest.findIndex(({ text }, at) => text === ";" || (text === "+" && rest[at - 1]?.text === "{}"));
    if (!this.#row.feeds || end < 0) return rest;
    this.#at = start + end + 1;
    return rest.slice(0, end);
  }

  #applyFlags(): void {
    const changes = Object.entries(this.#row.when ?? {}).filter(([cell]) => this.has(cell));
    this.program = Object.assign({}, this.#row, ...changes.map(([, change]) => change));
  }

  #readOperand(field: Field, flagsEnded: boolean): void {
    const doubtful = this.#doubtful;
    this.#doubtful = false;
    if (!isSingle(field) || (!flagsEnded && field.text.startsWith(UNKNOWN))) this.unsure.push(field);
    if (this.#readSubcommand(field, doubtful)) return;
    this.operands.push({ field, doubtful });
    for (const [name, pattern] of Object.entries(this.#row.implies ?? {})) {
      if (pattern.test(field.text)) {
        this.#note({ name: flagsOf(this.#row).get(name)?.name ?? name, guarded: true, known: true });
      }
    }
    const role = this.#roleAt(this.#own.length);
    const ends =
      RUNS_REST.has(role) || (role === "program" && !doubtful) || (role === "line" && this.program.input === "line");
    if (!ends) {
      this.#own.push(field);
      return;
    }
    const rest = this.#takeRest();
    this.uses.push({ role, field, rest, isOperand: true });
    if (role === "program") for (const word of rest) this.#passOn(word);
  }

  /** An argument for code of the project's own, or for whatever stands behind `--`. */
  #passOn(field: Field): void {
    const passed = new Call([{ text: "" }, field]);
    this.#note(...passed.flags);
    this.operands.push(...passed.operands);
    this.uses.push(...passed.uses);
    this.unsure.push(...passed.unsure);
  }

  #readSubcommand(field: Field, doubtful: boolean): boolean {
    if (!this.#row.commands) return false;
    if (exact(field) === undefined && this.#own.length === 0) this.unsure.push(ANYTHING);
    const find = rowFinder(this.#row.commands);
    const named = find(field.text);
    const row = named ?? (doubtful ? undefined : find("*"));
    if (!row) return false;
    this.#assignRoles();
    this.operands.push({ field: named ? { text: named.name } : field, doubtful: false });
    this.subcommands++;
    this.#hasUnlistedFlag = false;
    this.#row = this.program = row.program;
    return true;
  }

  #roleAt(index: number): Role {
    const roles = this.program.operands ?? [];
    return roles[index + (this.has(this.program.instead) ? 1 : 0)] ?? roles.at(-1) ?? "maybe";
  }

  /** Left to the end, since a later flag can change what an operand is. */
  #assignRoles(): void {
    const own = this.#own.splice(0);
    const last =
      own.length > 1 && !this.uses.some(({ role }) => role === "destination") ? this.program.last : undefined;
    own.forEach((field, at) => {
      const role = (at === own.length - 1 && last) || this.#roleAt(at);
      if (role === "maybe" && /^-[^-]|^--./s.test(field.text)) this.#passOn(field);
      else this.uses.push({ role, field, isOperand: true });
    });
  }
}
