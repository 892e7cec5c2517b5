import type { Field } from "../field.ts";
import type { Role } from "../programs/program.ts";

/** The roles whose word is followed by the rest of what it runs. */
export const RUNS_REST: ReadonlySet<Role> = new Set(["command", "joined"]);

export interface GivenFlag {
  /** Its first spelling in the table, or as written if it is not there. */
  readonly name: string;
  readonly value?: Field | undefined;
  readonly guarded?: boolean | undefined;
  readonly known: boolean;
}

export interface Operand {
  readonly field: Field;
  /** It follows a flag that the table lacks, and may be that flag's value. */
  readonly doubtful: boolean;
}

/** A word, and what it is to the program. */
export interface Use {
  readonly role: Role;
  readonly field: Field;
  /** The words that go with it, if it is something to run. */
  readonly rest?: readonly Field[];
  readonly isOperand?: true;
  /** It has another role, or none, if a flag that the table lacks takes a value. */
  readonly doubtful?: boolean;
}
