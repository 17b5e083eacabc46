// What a form asks, and the questions that several operations share.

import { extensionOf } from "../files/paths.ts";

export const SOURCES = ["lnt", "lotos", "lot"];
export const GRAPHS = ["aut", "kg", "bcg", "fc2", "seq"];
/** The models whose steps have source lines. */
export const PROGRAMS = [...SOURCES, "exp"];
export const MODELS = [...PROGRAMS, ...GRAPHS];
export const COMPANIONS = ["mcl", "xtl", "svl", "hid", "hide", "ren", "rename", "io"];
export const PICTURES = ["svg", "pdf", "ps", "dot"];

/** The answers of a form, by the key of each field. A field may have several, or none. */
export type Values = Readonly<Record<string, readonly string[]>>;

export interface Field {
  /** An option of the command, such as `--root`; any other key stands for bare words. */
  key: string;
  /** The word that its bare words follow. */
  after?: string;
  label: string;
  hint?: string;
  /**
   * `lines` has a value on each line, and `formula` one value on many. `word` is text that follows
   * its option after `=`. `files` picks any number of the folder's files.
   */
  kind: "text" | "lines" | "formula" | "word" | "switch" | "choice" | "file" | "files" | "output";
  example?: string;
  /** Each value with its name. The first is the default, and "" adds nothing to the command. */
  choices?: readonly (readonly [value: string, name: string])[];
  /** The extensions of the files that it takes. */
  types?: readonly string[];
  /** The one of them to propose first. */
  likeliest?: string;
  /** The extensions of the open file for which this field is that file. */
  subjects?: readonly string[];
  isRequired?: boolean;
  /** It starts with the file that is named after the open one, if there is one. */
  isCompanion?: boolean;
  /** Shown only under "More options". */
  isFolded?: boolean;
  /** Where `{}` is the open file without its extension. */
  initial?: string;
  when?: (values: Values) => boolean;
}

export const first = (values: Values, key: string) => values[key]?.[0] ?? "";
export const has = (key: string) => (values: Values) =>
  values[key]?.some((it) => it.trim()) ?? false;
export const is = (key: string, value: string) => (values: Values) => first(values, key) === value;
export const folded = (field: Field): Field => ({ ...field, isFolded: true });

/** Whether some model of the run has one of these extensions. */
export const modelIs = (types: readonly string[]) => (values: Values) =>
  ["model", "second"].some((key) => types.includes(extensionOf(first(values, key))));

export const model = (subjects: readonly string[] = MODELS, types = subjects): Field => ({
  key: "model",
  label: "Model",
  kind: "file",
  types,
  subjects,
  isRequired: true,
});

export const output = (types: readonly string[], initial?: string): Field => ({
  key: "--output",
  label: "Write to",
  hint: `A file that ends in ${types.map((type) => `.${type}`).join(", ")}`,
  kind: "output",
  types,
  initial,
  isRequired: initial !== undefined,
});

export const GRAPH_OUTPUTS = [...GRAPHS, "dot"];

export const RELATIONS = [
  ["branching", "Branching: visible actions and their choices"],
  ["strong", "Strong: every step, hidden ones too"],
  ["divbranching", "Divergence-sensitive branching: livelocks too"],
  ["observational", "Observational (weak)"],
  ["delay", "Delay"],
  ["tau-star-a", "Tau*.a"],
  ["safety", "Safety: only that nothing bad happens"],
  ["simulation", "Simulation"],
  ["trace", "Trace: sequences of steps"],
  ["weak-trace", "Weak trace: sequences of visible actions"],
] as const;

export const relation = (choices: Field["choices"]): Field => ({
  key: "--equivalence",
  label: "Equivalence",
  kind: "choice",
  choices,
});

export const SYMBOLIC = ["--symbolic", "Symbolic: decision diagrams"] as const;
export const ON_THE_FLY = ["--on-the-fly", "Reduce while exploring"] as const;
export const BITSTATE = ["--bitstate", "Bit-state: goes further, but may overlook states"] as const;

/** The options of which a command takes at most one. */
export const way = (...choices: (readonly [string, string])[]): Field => ({
  key: "way",
  label: "Method",
  kind: "choice",
  choices: [["", "Explore state by state"], ...choices],
});

export const ROOT: Field = {
  key: "--root",
  label: "Root process",
  hint: "In place of the main behaviour",
  kind: "text",
  example: "P [A, B] (3)",
  isFolded: true,
  when: modelIs(SOURCES),
};

export const RANGES: Field = {
  key: "--range",
  label: "Ranges",
  hint: "Bounds for open inputs, one type on each line",
  kind: "lines",
  example: "Nat=0..9",
  isFolded: true,
};

export const LABELS: Field[] = [
  {
    key: "--hide",
    label: "Hide",
    hint: "Gates or patterns of labels, one on each line",
    kind: "lines" as const,
    example: "SEND",
  },
  { key: "--hide-file", label: "Hide file", kind: "file" as const, types: ["hid", "hide"] },
  { key: "--rename", label: "Rename file", kind: "file" as const, types: ["ren", "rename"] },
  {
    key: "--internal",
    label: "Internal action",
    hint: "For a file that has both i and tau",
    kind: "text" as const,
    when: modelIs(GRAPHS),
  },
].map(folded);

const limit = (key: string, label: string, example: string): Field => ({
  key,
  label,
  example,
  kind: "text",
  isFolded: true,
});

export const LIMITS = [
  limit("--max-states", "Most states", "20M"),
  limit("--max-memory", "Most memory", "4G"),
  limit("--timeout", "Time limit", "10m"),
  limit("--threads", "Threads", "2"),
];

/** What picks and changes a model. */
export const READING = [ROOT, RANGES, ...LABELS];
export const SEARCH = [...READING, ...LIMITS];

export const EVIDENCE: Field = folded({
  ...output([...GRAPH_OUTPUTS, "svg", "pdf"]),
  key: "--evidence",
  label: "Write the evidence to",
});
