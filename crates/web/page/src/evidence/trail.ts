// One piece of evidence: a path, a lasso or a graph of steps.

import type { Signal } from "@preact/signals";
import type { Values } from "../runs/fields.ts";
import type { Place, Replay, Step } from "../runs/report.ts";
import type { Place as Mark } from "../shell/source.ts";

/** What a run tells of its evidence, beside the labels. */
export interface Exhibit extends Replay {
  /** Its index in the `results` of the report. */
  result?: number;
  explained: boolean;
  branches: boolean;
  /** It is only the path to where the evidence branches. */
  partial: boolean;
  /** `steps` may hold fewer. */
  length: number;
  cycle_start?: number;
  /** In SVG, with a `data-step` on each step. */
  chart?: string;
  graph?: string;
}

export interface Trail {
  /** Such as "Counterexample". */
  noun: string;
  trace: string[];
  cycle: string[];
  isDeadEnd: boolean;
  /** The evidence is a graph, of which the trace is at most the start. */
  branches: boolean;
  /** The model and its options, if the run knows them. */
  values?: Values;
  /** If it does not, the models that this may be a run of. */
  candidates?: string[];
  /** Its index in the `results` of the report. */
  result?: number;
  exhibit: Signal<Exhibit | undefined>;
  /** How the search for its source lines goes, once it has begun. */
  search: Signal<{ cancel?: () => void; complaint?: string } | undefined>;
  /** From 0. The one after the last step stands for the last state, and -1 for none. */
  selected: Signal<number>;
}

/** All of them, even where the exhibit has only the first. */
export function stepsOf({ trace, cycle, exhibit }: Trail): Step[] {
  const { steps = [], length = -1 } = exhibit.value ?? {};
  if (steps.length === length) return steps;
  return [...trace, ...cycle].map((label, index) =>
    steps[index]?.label === label ? steps[index] : { label },
  );
}

/** How many steps come before the cycle. */
export function cycleStartOf({ trace, cycle, exhibit }: Trail): number | undefined {
  const { steps, length, cycle_start } = exhibit.value ?? {};
  if (steps && steps.length === length) return cycle_start;
  return cycle.length > 0 ? trace.length : undefined;
}

/** The steps that lead through a step, in evidence that branches. */
export function pathThrough(steps: readonly Step[], index: number): Step[] {
  const path: Step[] = [];
  for (let at = index, step = steps[at]; step; at = (step.from ?? at) - 1, step = steps[at]) {
    path.push(step);
  }
  return path.reverse();
}

export function marksOf(things: readonly (Place & { process?: string })[]): Mark[] {
  return things.flatMap(({ file, line, column, text, process }) => {
    if (!file || !line) return [];
    const end = column && text ? { endLine: line, endColumn: column + [...text].length } : {};
    return { file, line, column: column ?? undefined, ...end, note: process };
  });
}
