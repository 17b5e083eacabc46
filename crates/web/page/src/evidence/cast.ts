// The processes in evidence, under the names that `--explain` gives them.

import type { Actor, Step, Waiting } from "../runs/report.ts";

export interface Cast {
  actorsOf: (step: Step) => Actor[];
  /** Those of the last state. */
  waiting: Waiting[];
}

interface Process<Inner> {
  process: string;
  unit?: number;
  inner?: Inner[];
}

/** In a network, the processes are inside the parts. A name is shared only within one `scope`. */
function placed<T extends Process<T>>(all: readonly T[] = [], scope = ""): [T, string, number][] {
  return all.flatMap((it, index) => {
    const unit = it.unit ?? index;
    return [[it, `${scope} ${it.process}`, unit], ...placed(it.inner, `${scope}/${unit}`)];
  });
}

/** A name that several processes share gets the number of its place, as in `Clerk#2`. */
export function castOf(steps: readonly Step[], waiting: readonly Waiting[] = []): Cast {
  const [units, shared] = [new Map<string, number>(), new Set<string>()];
  const note = ([, name, unit]: [unknown, string, number]) => {
    if ((units.get(name) ?? unit) !== unit) shared.add(name);
    units.set(name, unit);
  };
  for (const { actors, started } of steps) {
    if (actors || started) [...placed(actors), ...placed(started)].forEach(note);
  }
  placed(waiting).forEach(note);
  const named = <T extends Process<T>>(all?: readonly T[]) =>
    placed(all).map(([it, name, unit]) =>
      shared.has(name) ? { ...it, process: `${it.process}#${unit + 1}` } : it,
    );
  return { actorsOf: (step) => named(step.actors), waiting: named(waiting) };
}
