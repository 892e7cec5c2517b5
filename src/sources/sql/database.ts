import type { Json } from "../../core/json.ts";

/** `exact` is a decimal, which travels as a string. An `opaque` column can be read but not compared. */
export type ColumnType = "integer" | "number" | "exact" | "boolean" | "string" | "untyped" | "opaque";

/** The `call` of a SQL tool in the lock. */
export type Table = {
  /** Left out for a SQLite table. */
  readonly schema?: string | undefined;
  readonly name: string;
  readonly columns: readonly { readonly name: string; readonly type: ColumnType }[];
  /** The primary key, which keeps pages in a steady order. */
  readonly key: readonly string[];
};

export type Bound = string | number | boolean;

export interface Database {
  /** By the name that a policy uses for each. */
  tables(): Promise<Map<string, Table>>;
  /** The placeholder for a value, counted from 1. */
  placeholder(position: number): string;
  /** Runs a SELECT without write access. Throws `Refused` if the database answered with an error. */
  rows(statement: string, values: readonly Bound[], signal: AbortSignal): Promise<Json[]>;
  close(): Promise<void>;
}

export class Refused extends Error {}

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}
