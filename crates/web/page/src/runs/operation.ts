// One row of the table of operations.

import type { IconName } from "../widgets/icons.ts";
import type { Field, Values } from "./fields.ts";

export type Words = Partial<Record<"holds" | "fails" | "done", string>>;

export interface Operation {
  id: string;
  title: string;
  explanation: string;
  icon: IconName;
  group: "Verify" | "Explore" | "Test" | "Transform" | "Source";
  /** The words that every command line of it starts with. */
  command: readonly string[];
  /** In the order of the command line. One of them takes the open file. */
  fields: readonly Field[];
  /** The extensions of the files whose toolbar has a button for it. */
  commonFor?: readonly string[];
  /** Its form opens first, as the defaults are only a guess. */
  asks?: boolean;
  /** What the form still lacks, beside its required fields. */
  lacks?: (values: Values) => string | undefined;
  /** The outcomes, in plain words. */
  words?: Words;
  /** The same, where one of these options is given. */
  wordsWith?: Record<string, Words>;
  /** It opens this view in place of a run. */
  view?: "simulator" | "graph";
  /** It runs in the folder of its file, as the names in that file are relative to there. */
  runsBeside?: boolean;
  /** Its text says more than its trace, and so comes first. */
  explainsInText?: boolean;
  /** What it writes is opened at once. */
  showsOutput?: boolean;
}
