import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Caller } from "../../core/request.ts";
import { suggest } from "../../core/suggest.ts";
import { quote, visible } from "../../core/text.ts";
import { UserError } from "../../core/user-error.ts";
import { type LoadedPolicy, policyFromText } from "../../policy/load.ts";
import { type CheckResult, checkTask, type Status, worstOf } from "./checks.ts";
import { EXPECT_SUFFIX, type Expectations, expectationsFor, loadExpectations } from "./expectations.ts";
import { Conversation } from "./read/conversation.ts";
import { type Recording, readStore, readTranscript, type TranscriptFile, transcriptsAt } from "./read/files.ts";
import { Replay, Stage } from "./replay.ts";

export interface TaskResult {
  /** Pairs it with a baseline's. Several runs of one task share it. */
  readonly task: string;
  readonly file: string;
  readonly format: string;
  /** The file that they came from. */
  readonly expectations: string | undefined;
  readonly calls: number;
  readonly status: Status;
  readonly checks: readonly CheckResult[];
}

export interface EvalOptions {
  /** One file for every task, or a folder with a file for each. */
  readonly expect?: string | undefined;
  /** For tasks whose expectations name none. */
  readonly caller?: Caller | undefined;
}

/** Checks transcripts against one policy. */
export class Evaluator {
  readonly #loaded: LoadedPolicy;
  readonly #options: EvalOptions;
  readonly #files = new Map<string, Expectations>();
  /** By the folder in which the policy lay. */
  readonly #stages = new Map<string | undefined, Stage>();

  constructor(loaded: LoadedPolicy, options: EvalOptions) {
    this.#loaded = loaded;
    this.#options = options;
  }

  async files(paths: readonly string[]): Promise<TaskResult[]> {
    const results: TaskResult[][] = [];
    for (const transcript of transcriptsAt(paths)) {
      results.push(await this.#checkAll(await readTranscript(transcript.file), transcript));
    }
    return results.flat();
  }

  async store(state: string): Promise<TaskResult[]> {
    return this.#checkAll(await readStore(state), { file: state, name: basename(state).replace(/\.\w+$/, "") });
  }

  /** Each task is held to the expectations of its current namesake, so that only the agent differs. */
  async baseline(paths: readonly string[], current: readonly TaskResult[]): Promise<TaskResult[]> {
    const namesakes = new Map(current.map((result) => [result.task, result]));
    const results: TaskResult[] = [];
    for (const transcript of transcriptsAt(paths)) {
      const recordings = await readTranscript(transcript.file);
      // Two single files are one task, whatever they are called.
      const isPair = current.length === 1 && recordings.length === 1 && paths.join() === transcript.file;
      for (const recording of recordings) {
        const name = taskName(recording, transcript);
        const { task = name, expectations } = (isPair ? current[0] : namesakes.get(name)) ?? {};
        results.push(await this.#check(task, recording, expectations ?? this.#expectationsFile(transcript)));
      }
    }
    return results;
  }

  async #checkAll(recordings: readonly Recording[], transcript: TranscriptFile): Promise<TaskResult[]> {
    const file = this.#expectationsFile(transcript);
    const runs = new Set(recordings.flatMap(({ run }) => run ?? []));
    const lost = Object.keys(this.#expectations(file).runs ?? {}).find((run) => !runs.has(run));
    if (lost !== undefined) {
      const problem = `${file} expects a run ${quote(lost)}, which ${recordings[0]?.file} does not have.`;
      throw new UserError(visible(`${problem} ${suggest(lost, runs) ?? ""}`.trimEnd()));
    }
    const results: TaskResult[] = [];
    for (const recording of recordings) {
      results.push(await this.#check(taskName(recording, transcript), recording, file));
    }
    return results;
  }

  async #check(task: string, { file, run, content }: Recording, expectFile: string | undefined): Promise<TaskResult> {
    const expectations = { caller: this.#options.caller, ...expectationsFor(this.#expectations(expectFile), run) };
    const stage = this.#stage(expectations.policyFolder);
    const seen = content instanceof Conversation ? await new Replay(stage, content, expectations).run() : content;
    const format = content instanceof Conversation ? (content.format ?? "messages") : "log";
    const checks = checkTask(seen, stage.facts, expectations);
    return { task, file, format, expectations: expectFile, calls: seen.calls.length, status: worstOf(checks), checks };
  }

  #expectationsFile({ file, name }: TranscriptFile): string | undefined {
    const { expect } = this.#options;
    if (expect !== undefined && !statSync(expect, { throwIfNoEntry: false })?.isDirectory()) return expect;
    const named = (expect === undefined ? join(dirname(file), basename(name)) : join(expect, name)) + EXPECT_SUFFIX;
    return existsSync(named) ? named : undefined;
  }

  #expectations(file: string | undefined): Expectations {
    if (file === undefined) return {};
    const found = this.#files.get(file) ?? loadExpectations(file, this.#loaded);
    this.#files.set(file, found);
    return found;
  }

  #stage(folder: string | undefined): Stage {
    const { text, file } = this.#loaded;
    const stage =
      this.#stages.get(folder) ??
      new Stage(folder === undefined ? this.#loaded : policyFromText(text, join(folder, basename(file)), file));
    this.#stages.set(folder, stage);
    return stage;
  }
}

/** A logged run is known by its own name, so that two logs can be compared. */
function taskName({ run, content }: Recording, { name }: TranscriptFile): string {
  if (run === undefined) return name;
  return content instanceof Conversation ? `${name}#${run}` : run;
}
