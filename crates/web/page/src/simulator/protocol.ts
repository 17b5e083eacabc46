// What `karri simulate --channel` reads and writes. Its side is cli/src/terminal/channel.rs.

export type Request =
  | { run: string }
  | { type: string }
  | { take: { number: number; values: string[] } }
  | { list: { filter: string; skipped: number; most?: number } }
  | { search: { label?: string } }
  | { follow: Trace }
  | { restore: string }
  | { save: string }
  | { resume: string }
  | { load: string }
  | { chart: number };

export interface Trace {
  trace: string[];
  cycle?: string[];
  /** For the first steps: which of several with its label each is, from 1. */
  ranks?: (number | null)[];
  isDeadEnd?: boolean;
}

/** A graph, or a part of a network, has no source. */
export interface Quote {
  file?: string;
  line?: number;
  column?: number;
  end_line?: number;
  end_column?: number;
  text?: string;
}

export interface Named {
  process?: string;
  unit?: number;
  has_namesake?: boolean;
}

export interface Labelled {
  label: string;
  unhidden: string;
  kind: "visible" | "hidden" | "choice";
}

export interface Variable {
  name: string;
  value: string;
}

export interface Values {
  /** Each as `n:Nat`. */
  inputs: string[];
  examples: string[][];
  are_all: boolean;
}

export interface Move extends Labelled, Partial<Values> {
  number: number;
  actions: (Named & Quote)[];
  chosen?: Variable[];
  error?: string;
}

export interface Menu {
  /** How many moves the state has. */
  count: number;
  moves: Move[];
  /** How many more the filter lets through. */
  more?: number;
}

export interface Part extends Named, Quote {
  depth: number;
  copies: number;
  kind: "process" | "stopped" | "sequel" | "stop" | "parallel" | "sequence" | "disable";
  gates?: string[];
  variables?: Variable[];
  offers?: ({ label: string } & Quote)[];
}

export interface Message {
  file: string | null;
  line: number | null;
  column: number | null;
  message: string;
  help?: string;
}

export interface Remarks {
  errors?: Message[];
  warnings?: Message[];
  notes?: string[];
}

export type End = "deadlock" | "exit" | "fault";

export interface Point extends Remarks {
  node: number;
  steps: number;
  end?: End | null;
  /** None if the state cannot be expanded. */
  menu?: Menu;
  behaviour?: Part[];
  /** By part. */
  more_offers: number[];
  /** By unit: the variables that the last step has set. */
  changed?: number[][];
}

export interface Node extends Labelled {
  node: number;
  /** The start has none, nor a label. */
  parent: number | null;
  same_state: number | null;
  end?: End | null;
}

export interface Answer extends Remarks {
  /** Only in the first, if the model could be opened. */
  files?: string[];
  limit?: string;
  /** Those that are new. */
  nodes?: Node[];
  /** Only if it is another. */
  point?: Point | null;
  record?: { lines: string; last: string } | null;
  menu?: Menu;
  values?: Values;
  text?: string;
  chart?: string;
  is_whole?: boolean;
}

/** As the terminal has it: only a name that several share has a number. */
export function nameOfProcess({ process = "", unit = 0, has_namesake }: Named): string {
  return has_namesake ? `${process}#${unit + 1}` : process;
}

/** The first few, and then how many others there are. */
export function firstOf(names: string[], most: number): string[] {
  return names.length > most + 1 ? [...names.slice(0, most), `${names.length - most} more`] : names;
}
