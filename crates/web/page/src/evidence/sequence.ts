// Traces in the `.seq` format, as karri's commands take and print them.

import type { Path } from "../runs/report.ts";
import type { Trail } from "./trail.ts";

/** As `--evidence` writes it. */
export function sequenceOf({ trace, cycle, isDeadEnd }: Trail): string {
  const quoted = (labels: string[]) => labels.map((label) => `"${label}"\n`).join("");
  const end = cycle.length > 0 ? `-- the steps below repeat for ever\n${quoted(cycle)}` : "";
  return quoted(trace) + end + (isDeadEnd ? "<deadlock>\n" : "") || "<initial state>\n";
}

/** In the `.aut` format, as a chain or a lasso. */
export function graphOf({ trace, cycle }: Pick<Trail, "trace" | "cycle">): string {
  const labels = [...trace, ...cycle];
  const states = labels.length + (cycle.length > 0 ? 0 : 1);
  const targetOf = (state: number) => (state + 1 < states ? state + 1 : trace.length);
  const rows = labels.map((label, state) => `(${state}, "${label}", ${targetOf(state)})\n`);
  return `des (0, ${labels.length}, ${states})\n${rows.join("")}`;
}

/** A model with just this run, to draw it on where the real one is not known, as in a script. */
export function standInFor({ trace, cycle, isDeadEnd }: Trail): string {
  // Any other path goes on, so that it is not drawn as a deadlock.
  return graphOf({ trace, cycle: cycle.length > 0 || isDeadEnd ? cycle : ["i"] });
}

/** The runs that `simulate --random` has printed. The page gets only the start of a long output. */
export function pathsIn(output: string): { paths: Path[]; isCut: boolean } {
  const isCut = !/\n-- [\d,]+ step.*\n$/.test(output.slice(-200));
  const end = isCut ? output.lastIndexOf('"\n"') + 1 : output.length;
  const paths = output
    .slice(0, end)
    .split("\n[]\n")
    .map((sequence) => {
      const lines = sequence.split("\n");
      const trace = lines.filter((line) => line.startsWith('"')).map((line) => line.slice(1, -1));
      return { trace, dead_end: lines.includes("<deadlock>") };
    });
  return { paths: isCut && !paths[0]?.trace.length ? [] : paths, isCut };
}
