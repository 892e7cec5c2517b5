import { ANYTHING, exact, type Field, isSingle, UNKNOWN } from "../field.ts";
import { limit } from "../limits.ts";
import type { Program, Role } from "../programs/program.ts";
import { type Flag, flagsOf, programName, programOf, rowFinder, spellingsIn } from "../programs/table.ts";
import type { GivenFlag, Operand, Use } from "./call-parts.ts";

const RUNS_REST: ReadonlySet<Role> = new Set(["command", "joined"]);
const LONGEST_CLUSTER = 64;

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
  /** Flags that hide the words after them or change the row, but could themselves be the value of a flag that the table lacks. */
  readonly ambiguous: Field[] = [];
  subcommands = 0;
  #row: Program;
  #own: Operand[] = [];
  readonly #names = new Set<string>();
  #at = 1;
  #doubtful = false;
  #hasUnlistedFlag = false;
  #hasEmptySuffix = false;
  /** A flag that stands in for the first operand came after that operand. */
  #hasLateStandIn = false;

  constructor(readonly words: readonly Field[]) {
    limit(words.length, "words");
    this.name = programName(words[0]?.text ?? "");
    const row = programOf(this.name);
    this.listed = row !== undefined;
    this.#row = this.program = row ?? {};
    let flagsEnded = false;
    for (let field = this.#next(); field; field = this.#next()) {
      const bundled = this.#row.syntax === "bundle" && this.#at === 2 && /^[a-zA-Z]+$/.test(field.text);
      flagsEnded ||= this.#row.syntax === "ordered" && this.#own.length > 0;
      if (flagsEnded) this.#readOperand(field, true);
      else if (field.text === "--") flagsEnded = this.#endFlags(field);
      else if (bundled) for (const letter of field.text) this.#readFlags({ text: `-${letter}` });
      else if (/^-./s.test(field.text) || flagsOf(this.#row).has(field.text)) this.#readFlags(field);
      else this.#readOperand(field, false);
    }
    this.#assignRoles();
    this.#guardWords(this.#row.guardedWords ?? row?.guardedWords);
  }

  has(cell: string | undefined): boolean {
    const known = flagsOf(this.#row);
    return spellingsIn(cell).some(([name = ""]) => this.#names.has(known.get(name)?.name ?? name));
  }

  fieldsAs(...roles: Role[]): Field[] {
    return this.uses.filter(({ role }) => roles.includes(role)).map(({ field }) => field);
  }

  /** Whether a flag that the table lacks could change where the command that it runs starts, or how that is run. */
  hidesCommand(): boolean {
    const runsMore = this.uses.some(({ role, isOperand }) => isOperand && RUNS_REST.has(role));
    return this.#hasUnlistedFlag && (runsMore || this.program.input === "line" || this.program.syntax === "ordered");
  }

  /** Whether a flag that its verdict may rest on is taken back, as `--cached` is by `--no-cached`. */
  undoesFlag(): boolean {
    const undone = this.flags.flatMap(({ name, known }) =>
      !known && /^--no-./.test(name) ? `--${name.slice(5)}` : [],
    );
    return undone.some((start) => this.#flagsStarting(start).some(([, { name }]) => this.#names.has(name)));
  }

  #flagsStarting(start: string): [string, Flag][] {
    return [...flagsOf(this.#row)].filter(([spelling]) => spelling.startsWith(start));
  }

  #guardWords(pattern: RegExp | undefined): void {
    for (const word of pattern ? this.words.slice(1).filter(({ text }) => pattern.test(text)) : []) {
      this.guardedWords.add(word);
      this.#note({ name: word.text, guarded: true, known: true });
    }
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
    const long = name.replace(value ? /^-+(no-)*/ : /^-+/, "--");
    if (this.#row.syntax === "loose" && long.length > 3 && this.#flagsStarting(long).length > 0) {
      this.#readLongFlag(field, long, value);
      return;
    }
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
      if (!flag && at <= LONGEST_CLUSTER && /^\w./s.test(rest))
        this.uses.push({ role: "maybe", field: { text: rest } });
      if (at === LONGEST_CLUSTER) this.uses.push({ role: "maybe", field: ANYTHING });
      if (!flag) this.#giveUnlisted(`-${text[at]}`, /^\W/.test(rest) ? { text: rest } : undefined);
      else this.#give(flag, field, flag.role && rest !== "" ? { text: rest } : undefined);
      if (flag?.role) break;
    }
  }

  #readLongFlag(field: Field, name: string, value: Field | undefined): void {
    const flag = flagsOf(this.#row).get(name);
    if (flag) {
      this.#give(flag, field, value);
      return;
    }
    if (name.includes(UNKNOWN)) this.unsure.push(field);
    // Many programs take the start of a long flag for the whole. It may also be a flag of its own, so it hides no word.
    const meant = name.startsWith("--") ? this.#flagsStarting(name) : [];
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
    this.#hasUnlistedFlag ||= !/^-\d$/.test(name);
  }

  #give(flag: Flag, word: Field, attached?: Field): void {
    const start = this.#at;
    if (flag.named) this.#next();
    const value = attached ?? (flag.role && !flag.attached ? this.#next() : undefined);
    // On BSD the suffix of `sed -i` is a word of its own.
    if (flag.attached && !attached && this.words[this.#at]?.text === "") {
      this.#next();
      this.#hasEmptySuffix = true;
    }
    const hadStandIn = this.has(this.#row.instead);
    const taken = this.words.slice(start, this.#at);
    if (this.#doubtful && (taken.length > 0 || this.#changesRow(flag))) this.ambiguous.push(word);
    for (const field of [word, ...taken]) {
      if (this.#row.commands || this.#row.operands?.[0] === "command") this.globalWords.add(field);
      if (flag.guarded) this.guardedWords.add(field);
    }
    this.unsure.push(...taken.filter((field) => !isSingle(field)));
    this.#note({ name: flag.name, value, guarded: flag.guarded, known: true });
    this.#hasLateStandIn ||= this.#own.length > 0 && !hadStandIn && this.has(this.#row.instead);
    // Within a cluster, an earlier letter could take all the rest as its value.
    this.#doubtful &&= !flag.role && /^-\w\w/.test(word.text);
    this.#applyFlags();
    if (!value || (flag.role === "exclude" && this.#row.syntax === "bundle" && this.#own.length > 0)) return;
    // Some programs read no flags after their first file.
    const late = this.#own.length > 0 && this.program.touches === "named" && this.program.operands?.[0] === "file";
    const role = late && flag.role === "text" && !attached ? "maybe" : (flag.role ?? "maybe");
    this.uses.push({ role, field: value, ...(RUNS_REST.has(role) && { rest: this.#takeCommand() }) });
  }

  /** Interpreters take no flag for a value, so theirs do not count. */
  #changesRow({ name }: Flag): boolean {
    const { when = {}, input } = this.#row;
    return (
      !input &&
      spellingsIn(Object.keys(when).join(" ")).some(([each = ""]) => flagsOf(this.#row).get(each)?.name === name)
    );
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
      this.#own.push({ field, doubtful });
      return;
    }
    const rest = this.#takeRest();
    if (this.#row.syntax === "loose" && !flagsEnded) {
      this.#hasUnlistedFlag ||= (rest.find(({ text }) => /^[-\uFDD0]/.test(text))?.text ?? "--") !== "--";
    }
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
    // Where an operand stands if each doubtful one before it is a flag's value.
    let earliest = 0;
    own.forEach(({ field, doubtful }, at) => {
      const role = (at === own.length - 1 && last) || this.#roleAt(at);
      const other = this.#roleAt(earliest);
      const shifts = earliest < at && other !== this.#roleAt(at);
      if (role === "maybe" && /^-[^-]|^--./s.test(field.text)) this.#passOn(field);
      else this.uses.push({ role, field, isOperand: true, doubtful: doubtful || shifts });
      if (shifts && other !== "program") this.uses.push({ role: other, field });
      if (!doubtful) earliest++;
    });
    if (last && own.at(-1)?.doubtful) this.uses.push({ role: last, field: ANYTHING });
    if (own[0] && this.program.operands?.[0] === "sed") this.#readAsOtherSed(own[0].field);
  }

  /** GNU's `sed -i ''` has the empty word for its script. BSD's reads no `-e` after its script. */
  #readAsOtherSed(field: Field): void {
    if (this.#hasEmptySuffix) this.uses.push({ role: "existing", field });
    if (this.#hasLateStandIn) this.uses.push({ role: "sed", field });
  }
}
