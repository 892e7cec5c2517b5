import { ANYTHING, exact, type Field, isSingle, UNKNOWN } from "../field.ts";
import { changesOthers, type Flag, flagsOf, rowFinder } from "../programs/table.ts";
import type { Call } from "./call.ts";
import { type Operand, RUNS_REST } from "./call-parts.ts";
import { type Meaning, meaningsOf } from "./flag-word.ts";
import { roleAt, usesOf } from "./operand-roles.ts";

/** Goes through a command's words from left to right, and fills in its `Call`. */
export class CallReader {
  #at = 1;
  /** The operands that wait for their roles, since a later flag can change what they are. */
  readonly #waiting: Operand[] = [];
  /** The next word may be the value of a flag that the table lacks. */
  #doubtful = false;
  #hasEmptySuffix = false;
  /** A flag that stands in for the first operand came after that operand. */
  #hasLateStandIn = false;

  constructor(private readonly call: Call) {}

  read(): void {
    const { call } = this;
    const programRow = call.row;
    let flagsEnded = false;
    for (let word = this.#next(); word; word = this.#next()) {
      const bundled = call.row.syntax === "bundle" && this.#at === 2 && /^[a-zA-Z]+$/.test(word.text);
      flagsEnded ||= call.row.syntax === "ordered" && this.#waiting.length > 0;
      if (flagsEnded) this.#readOperand(word, true);
      else if (word.text === "--") flagsEnded = this.#endFlags(word);
      else if (bundled) for (const letter of word.text) this.#readFlags({ text: `-${letter}` });
      else if (/^-./s.test(word.text) || flagsOf(call.row).has(word.text)) this.#readFlags(word);
      else this.#readOperand(word, false);
    }
    this.#assignRoles();
    this.#guardWords(call.row.guardedWords ?? programRow.guardedWords);
  }

  #next(): Field | undefined {
    return this.call.words[this.#at++];
  }

  #takeRest(): Field[] {
    const rest = this.call.words.slice(this.#at);
    this.#at = this.call.words.length;
    return rest;
  }

  /** The rest of a command that a flag starts. `find` goes on after `;` or `{} +`. */
  #takeCommand(): Field[] {
    const start = this.#at;
    const rest = this.#takeRest();
    const end = rest.findIndex(({ text }, at) => text === ";" || (text === "+" && rest[at - 1]?.text === "{}"));
    if (!this.call.row.feeds || end < 0) return rest;
    this.#at = start + end + 1;
    return rest.slice(0, end);
  }

  #endFlags(word: Field): true {
    if (this.#doubtful) this.call.ambiguous.push(word);
    this.#doubtful = false;
    return true;
  }

  #readFlags(word: Field): void {
    const meanings = meaningsOf(word, this.call.row);
    for (const meaning of meanings) this.#readMeaning(meaning, word);
    // The next word may be its value, and so no subcommand.
    if (meanings.some(({ kind }) => kind === "unlisted")) this.call.globalWords.delete(word);
  }

  #readMeaning(meaning: Meaning, word: Field): void {
    const { call } = this;
    if (meaning.kind === "listed") this.#readListed(meaning.flag, word, meaning.value);
    else if (meaning.kind === "shortened") this.#readShortened(meaning.flag, word, meaning.value);
    else if (meaning.kind === "unlisted") this.#readUnlisted(meaning.name, meaning.value);
    else if (meaning.kind === "whole") call.addFlags({ name: meaning.name, value: meaning.value, known: true });
    else if (meaning.kind === "rest") call.uses.push({ role: "maybe", field: meaning.value });
    else call.unsure.push(word);
  }

  #readUnlisted(name: string, value: Field | undefined): void {
    const isCount = /^-\d$/.test(name);
    this.call.addFlags({ name, value, known: false });
    if (value) this.call.uses.push({ role: "maybe", field: value });
    this.#doubtful = !value && !isCount;
    this.call.hasUnlistedFlag ||= !isCount;
  }

  /** It may be another flag, so it hides no word and narrows no search. */
  #readShortened({ name, guarded, role }: Flag, word: Field, value: Field | undefined): void {
    this.#readListed({ name, ...(guarded && { guarded }) }, word, undefined);
    if (role && role !== "text" && role !== "include" && role !== "exclude") {
      this.call.uses.push({ role, field: value ?? this.call.words[this.#at] ?? ANYTHING });
    }
  }

  #readListed(flag: Flag, word: Field, attached: Field | undefined): void {
    const { call } = this;
    const start = this.#at;
    const value = this.#takeValue(flag, attached);
    this.#noteWords(flag, word, call.words.slice(start, this.#at));
    const lacksStandIn = this.#waiting.length > 0 && !call.has(call.row.instead);
    call.addFlags({ name: flag.name, value, guarded: flag.guarded, known: true });
    this.#hasLateStandIn ||= lacksStandIn && call.has(call.row.instead);
    // Within a cluster, an earlier letter could take all the rest as its value.
    this.#doubtful &&= !flag.role && /^-\w\w/.test(word.text);
    const changes = Object.entries(call.row.when ?? {}).filter(([cell]) => call.has(cell));
    call.program = Object.assign({}, call.row, ...changes.map(([, change]) => change));
    if (value) this.#useValue(flag, value, attached !== undefined);
  }

  #takeValue(flag: Flag, attached: Field | undefined): Field | undefined {
    if (flag.named) this.#next();
    if (attached || !flag.role) return attached;
    if (!flag.attached) return this.#next();
    // On BSD the suffix of `sed -i` is a word of its own.
    if (this.call.words[this.#at]?.text === "") {
      this.#next();
      this.#hasEmptySuffix = true;
    }
    return undefined;
  }

  #noteWords(flag: Flag, word: Field, taken: readonly Field[]): void {
    const { row, ambiguous, globalWords, guardedWords, unsure } = this.call;
    // An interpreter takes no flag for another's value.
    if (this.#doubtful && (taken.length > 0 || (!row.input && changesOthers(flag, row)))) ambiguous.push(word);
    for (const each of [word, ...taken]) {
      if (row.commands || row.operands?.[0] === "command") globalWords.add(each);
      if (flag.guarded) guardedWords.add(each);
    }
    unsure.push(...taken.filter((each) => !isSingle(each)));
  }

  #useValue(flag: Flag, field: Field, isAttached: boolean): void {
    const { program, uses } = this.call;
    const followsOperand = this.#waiting.length > 0;
    if (followsOperand && flag.role === "exclude" && program.syntax === "bundle") return;
    // Some programs read no flags after their first file.
    const mayBeFile = followsOperand && !isAttached && program.touches === "named" && program.operands?.[0] === "file";
    const role = mayBeFile && flag.role === "text" ? "maybe" : (flag.role ?? "maybe");
    uses.push({ role, field, ...(RUNS_REST.has(role) && { rest: this.#takeCommand() }) });
  }

  #readOperand(field: Field, flagsEnded: boolean): void {
    const { call } = this;
    const doubtful = this.#doubtful;
    this.#doubtful = false;
    if (!isSingle(field) || (!flagsEnded && field.text.startsWith(UNKNOWN))) call.unsure.push(field);
    if (this.#readSubcommand(field, doubtful)) return;
    call.operands.push({ field, doubtful });
    for (const [name, pattern] of Object.entries(call.row.implies ?? {})) {
      if (pattern.test(field.text)) this.#guard(flagsOf(call.row).get(name)?.name ?? name);
    }
    const role = roleAt(this.#waiting.length, call);
    const ends =
      RUNS_REST.has(role) || (role === "program" && !doubtful) || (role === "line" && call.program.input === "line");
    if (!ends) {
      this.#waiting.push({ field, doubtful });
      return;
    }
    const rest = this.#takeRest();
    if (call.row.syntax === "loose" && !flagsEnded) call.hasUnlistedFlag ||= holdsFlags(rest);
    call.uses.push({ role, field, rest, isOperand: true });
    if (role === "program") for (const word of rest) call.passOn(word);
  }

  #readSubcommand(field: Field, doubtful: boolean): boolean {
    const { call } = this;
    if (!call.row.commands) return false;
    if (exact(field) === undefined && this.#waiting.length === 0) call.unsure.push(ANYTHING);
    const find = rowFinder(call.row.commands);
    const named = find(field.text);
    const row = named ?? (doubtful ? undefined : find("*"));
    if (!row) return false;
    this.#assignRoles();
    call.operands.push({ field: named ? { text: named.name } : field, doubtful: false });
    call.subcommands++;
    call.hasUnlistedFlag = false;
    call.row = call.program = row.program;
    return true;
  }

  #assignRoles(): void {
    const { call } = this;
    const operands = this.#waiting.splice(0);
    for (const use of usesOf(operands, call)) {
      if (use.isOperand && use.role === "maybe" && /^-[^-]|^--./s.test(use.field.text)) call.passOn(use.field);
      else call.uses.push(use);
    }
    if (operands[0] && call.program.operands?.[0] === "sed") this.#readAsOtherSed(operands[0].field);
  }

  /** GNU's `sed -i ''` has the empty word for its script. BSD's reads no `-e` after its script. */
  #readAsOtherSed(field: Field): void {
    if (this.#hasEmptySuffix) this.call.uses.push({ role: "existing", field });
    if (this.#hasLateStandIn) this.call.uses.push({ role: "sed", field });
  }

  #guardWords(pattern: RegExp | undefined): void {
    for (const word of pattern ? this.call.words.slice(1).filter(({ text }) => pattern.test(text)) : []) {
      this.call.guardedWords.add(word);
      this.#guard(word.text);
    }
  }

  #guard(name: string): void {
    this.call.addFlags({ name, guarded: true, known: true });
  }
}

/** Whether a word before the first `--` may be a flag. */
function holdsFlags(words: readonly Field[]): boolean {
  const first = words.find(({ text }) => text.startsWith("-") || text.startsWith(UNKNOWN));
  return first !== undefined && first.text !== "--";
}
