/** The files that `remit init` writes. `policy` goes where the user's policy is; the rest are relative to its folder. */
export interface Preset {
  readonly policy: string;
  readonly files: Readonly<Record<string, string>>;
  /** Commands to try next. */
  readonly next: readonly string[];
  /** More for the `--json` report. */
  readonly details?: object;
}
