// Traces in the `.seq` format, as karri's commands take and print them.

import type { Path } from "../runs/report.ts";
import type { Trail } from "./trail.ts";

/** As `--evidence` writes it. */
export function sequenceOf({ trace, cycle, isDeadEnd }: Trail): string {
  const quoted = (labels: string[]) => labels.map((label) => `"${label}"\n`).join("");
  const end = cycle.length > 0 ? `-- the steps below repeat for ever\n${quoted(cycle)}` : "";
  return quoted(trace) + end + (isDeadEnd ? "<deadlock>\n" : "") || "<initial state>\n";
}

/** A graph with just this run, to draw it on where its model is not known, as in a script. */
export function standInFor({ trace, cycle }: Trail): string {
  // A path goes on, so that it is not drawn as a deadlock.
  const labels = [...trace, ...(cycle.length > 0 ? cycle : ["i"])];
  const targetOf = (state: number) => (state + 1 < labels.length ? state + 1 : trace.length);
  const rows = labels.map((label, state) => `(${state}, "${label}", ${targetOf(state)})\n`);
  return `des (0, ${labels.length}, ${labels.length})\n${rows.join("")}`;
}

/** The runs that `simulate --random` has printed. None, if it did not get to its last line. */
export function pathsIn(output: string): Path[] {
  if (!/\n-- [\d,]+ step.*\n$/.test(output.slice(-200))) return [];
  return output.split("\n[]\n").map((sequence) => {
    const lines = sequence.split("\n");
    const trace = lines.filter((line) => line.startsWith('"')).map((line) => line.slice(1, -1));
    return { trace, dead_end: lines.includes("<deadlock>") };
  });
}
