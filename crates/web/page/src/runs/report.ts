// The fields of `--json` that the page shows. docs/commands.md says what each holds.

/** An exact integer: a `bigint` where a `number` would round it. */
export type Count = number | bigint;
export type Verdict = "holds" | "fails" | "inconclusive";

export interface Place {
  file?: string | null;
  line?: number | null;
  column?: number | null;
  /** The source text there. */
  text?: string;
}

export interface Message extends Place {
  message: string;
  help?: string;
}

export interface Sizes {
  states?: Count;
  transitions?: Count;
  labels?: Count;
}

export interface Path {
  trace?: string[];
  cycle?: string[];
  shortest?: boolean;
  dead_end?: boolean;
  branches?: boolean;
}

export interface Actor extends Place {
  process: string;
  unit?: number;
  label?: string;
  changes?: Record<string, string>;
  inner?: Actor[];
}

export interface Waiting extends Place {
  process: string;
  stopped?: boolean;
  variables?: Record<string, string>;
  offers?: (Place & { label: string })[];
  inner?: Waiting[];
}

export interface Step {
  label: string;
  unhidden?: string;
  rank?: number;
  actors?: Actor[];
  started?: Actor[];
  from?: number;
  back_to?: number;
}

export interface Replay {
  name?: string;
  fits: boolean;
  steps: Step[];
  dead_end?: boolean;
  error?: Message;
  processes?: Waiting[];
  misfit?: { step?: number; label?: string; claim?: string; possible: string[] };
}

export interface Reason {
  paths: [string[], string[]];
  action: string | null;
  instead: string[];
  more_instead: number;
}

export interface FormulaResult extends Path {
  name: string;
  verdict?: Verdict;
  limit?: string;
  evidence?: string;
}

export interface Statement extends Path, Sizes {
  line: number;
  column: number;
  statement: string;
  property?: string;
  file?: string;
  result?: string;
  expected?: string;
  passed?: boolean;
  stopped?: string;
}

export interface Definition extends Place {
  signature: string;
  uses: (Place & { role: string; in?: string | null })[];
}

export interface Report extends Sizes, Path {
  verdict?: Verdict;
  limit?: string;
  source?: Sizes;
  errors?: Message[];
  warnings?: Message[];
  results?: FormulaResult[];
  replays?: Replay[];
  matches?: string[][];
  model?: "first" | "second";
  formula?: string;
  reason?: Reason;
  statements?: Statement[];
  /** That of a script's own `exit`. */
  status?: number;
  definitions?: Definition[];
  unfired?: (Place & { process?: string })[];
}

/** `JSON.parse` would round a long count, so those go through it as strings. */
export function parseReport(text: string): Report {
  // In a JSON string every quote is escaped, so this matches only real keys.
  const longCount = /([{,]"(?:states|transitions)":)(\d{16,})/g;
  const quoted = text.replace(longCount, '$1{"digits":"$2"}');
  const exact = (key: string, value: { digits?: string } | null) =>
    /^(states|transitions)$/.test(key) && value?.digits ? BigInt(value.digits) : value;
  return quoted === text ? JSON.parse(text) : JSON.parse(quoted, exact);
}

const reports = new WeakMap<object, Report>();

export function reportOf(result: { report?: string }): Report {
  const report = reports.get(result) ?? parseReport(result.report ?? "{}");
  reports.set(result, report);
  return report;
}
