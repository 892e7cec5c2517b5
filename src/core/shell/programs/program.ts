/** What a word is to the program that gets it. */
export type Role =
  /** Never a file: a pattern, a message, a number. */
  | "text"
  /** Not known, so whatever part of it could be a path must be in scope. */
  | "maybe"
  /** A file that is read, written or listed. */
  | "file"
  /** A word that some versions of the program take for a file, which they change only if it is there. */
  | "existing"
  /** A file that is packed or unpacked. It also goes by its name without the extension, and a colon names a machine. */
  | "archive"
  /** What is added to the name of a backup. */
  | "suffix"
  /** A file, or a folder whose files are all read. */
  | "tree"
  /** A file or folder that is deleted, moved away or changed with all that it holds. */
  | "target"
  /** Where the other operands are copied, moved or linked to. */
  | "destination"
  /** The folder that the program works in. */
  | "folder"
  /** A Git revision or path pattern: `main`, `HEAD:src/a.ts`, `'*.ts'`. */
  | "revision"
  /** A pattern for the names that a recursive reader keeps, or leaves out. */
  | "include"
  | "exclude"
  /** A file of code to run. The words after it are that code's own. */
  | "program"
  /** Another command. The words after it are its arguments. */
  | "command"
  /** Shell source. */
  | "line"
  /** Shell source that goes on in the words after it. */
  | "joined"
  /** The name of a shell variable that is set. */
  | "variable"
  /** The name of a shell option, as `set -o` takes it. */
  | "option"
  /** A Python, by its version or path. Any other word would be a program to run. */
  | "interpreter"
  /** A value stored in a setting that may name a program. The `allow` entry must name the setting. */
  | "setting"
  /** A script in that language, which may not write files or run commands. */
  | "sed"
  | "awk"
  | "jq";

/**
 * One row of the table. Flags are written apart by spaces, and spellings of one flag are joined by `|`.
 * A flag that the row does not name takes no value, and whatever is attached to it is a `maybe`.
 */
export interface Program {
  /** The role of each operand. The last one repeats. Defaults to `maybe`. */
  readonly operands?: readonly Role[];
  /** The role of the final operand, if there are several. */
  readonly last?: Role;
  /** The flags that take a value, by its role. List only those that always take one, since it hides the next word. */
  readonly values?: Readonly<Partial<Record<Role, string>>>;
  /** Those of them whose value follows a name, as in `--arg name value`. */
  readonly named?: string;
  /** Flags whose value is optional, so that it is never the next word. It is text, unless `values` says otherwise. */
  readonly attached?: string;
  /** Flags that stand in for the first operand, as `grep -e` does for the pattern. */
  readonly instead?: string;
  /** Flags without a value. They need naming before a subcommand or a wrapped command, or to give their spellings. */
  readonly plain?: string;
  /** Flags that delete or run something else. An `allow` entry covers them only by naming them. */
  readonly guarded?: string;
  /** Words that count as a guarded flag wherever they stand, as `@file` does where it brings in more flags. */
  readonly guardedWords?: RegExp;
  /** Flags that others take back. A `--no-` form always does. */
  readonly undoneBy?: Readonly<Record<string, string>>;
  /** Operands that stand for a flag, as `+main` does for `--force`. */
  readonly implies?: Readonly<Record<string, RegExp>>;
  /** How the row changes when one of some flags is given. */
  readonly when?: Readonly<Record<string, Program>>;
  /** Subcommands, each with its spellings. `*` stands for any other. */
  readonly commands?: Table;
  /**
   * What it does to the disk. `none`: nothing. `named`: it reads or writes the files that it names. `here`: also its
   * folder, if it names none. The default is anything in its folder.
   */
  readonly touches?: "none" | "named" | "here";
  /** It changes none of the files that it names. */
  readonly onlyReads?: boolean;
  /** Its destination becomes a link, or a copy of its other operands. */
  readonly makes?: "link" | "copy";
  /** As a recursive reader, it passes over names that start with a dot. */
  readonly skipsHidden?: boolean;
  /** As a recursive reader, it passes over what Git ignores. */
  readonly skipsIgnored?: boolean;
  /** As a recursive reader, it may take files that its `include` and `exclude` patterns leave out. */
  readonly unfiltered?: true;
  /** It expands the wildcards and braces in its operands itself. As a wrapper, it does so for its command. */
  readonly expands?: true;
  /** It compares whole folders, unless they are in its repository. */
  readonly compares?: true;
  /** As a recursive reader, it follows the links that it meets. */
  readonly follows?: true;
  /**
   * The new files that it gives to Git: those under its `operands`, `all` in the repository, or `none`. `afresh`: it starts
   * a repository, in which the ignore files of the folders above no longer count.
   */
  readonly stages?: "operands" | "all" | "none" | "afresh";
  /** It may change any tracked file, and so what Git ignores: always, or only if it has `operands`. */
  readonly rewrites?: boolean | "operands";
  /** It stages ignored files too. */
  readonly forced?: true;
  /** It sets the variables that stand before the command that it runs. */
  readonly assigns?: true;
  /** It hands names that the line does not show to the command that it runs. */
  readonly feeds?: true;
  /** It runs a program from an npm package, so `npx ls` is not the system's `ls`. It may download one that is missing. */
  readonly packages?: "installed" | "any";
  /** It comes in an npm package. */
  readonly packaged?: true;
  /** `run` may be left out before a script, and `exec` before a program. */
  readonly shortens?: true;
  /** With `shortens`: all its own commands. Any other first word is a script or a program that the project has. */
  readonly builtIn?: string;
  /** If the project has no script of that name, it runs a program: one that a package `installed`, or `any`. */
  readonly fallsBack?: "installed" | "any";
  /** It also looks for its `program` in `PATH`. */
  readonly searchesPath?: true;
  /** Given no program, it runs its input: as shell source, or in a language that is not judged. */
  readonly input?: "line" | "code";
  /** An operand may be a program that it launches, so `ask` and `deny` entries are tried there too. */
  readonly launches?: true;
  /**
   * `words`: a flag is a whole word behind one dash. `bundle`: the first word holds flags even without a dash, and a
   * pattern counts only for the operands after it. `ordered`: flags end at the first operand. `loose`: a long flag may have
   * any number of dashes, and may stand among the words of the command that it runs.
   */
  readonly syntax?: "words" | "bundle" | "ordered" | "loose";
  /** What it will do cannot be told from the line, so no entry allows it. */
  readonly opaque?: true;
}

/** Rows by program name. Names that share a row are written apart by spaces. */
export type Table = Readonly<Record<string, Program>>;
