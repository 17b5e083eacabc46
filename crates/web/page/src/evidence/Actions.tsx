// Where evidence can go: into a file, the simulator or the graph view.

import { openGraph } from "../graph/open.ts";
import { readingWords } from "../runs/command.ts";
import { first } from "../runs/fields.ts";
import { doubtOf } from "../runs/staleness.ts";
import { download } from "../server/files.ts";
import type { Run } from "../server/runs.ts";
import { openSimulator } from "../simulator/open.ts";
import type { Trace } from "../simulator/protocol.ts";
import { Button } from "../widgets/Button.tsx";
import { MenuButton, type MenuItem } from "../widgets/Menu.tsx";
import { attempt } from "../widgets/toasts.tsx";
import { exportChart, exportSequence, exportText, writeGraph, writeWhole } from "./files.ts";
import { cycleStartOf, pathThrough, stepsOf, type Trail } from "./trail.ts";

/** Evidence that branches is found anew, which a model that has changed would not do. */
const hasGraphFile = (run: Run, { branches, result }: Trail) =>
  !branches || (result !== undefined && !doubtOf(run));

function exportsOf(run: Run, trail: Trail): MenuItem[] {
  const { chart, graph } = trail.exhibit.value ?? {};
  const item = (title: string, run: () => Promise<void>) => ({ title, run });
  const saved = (title: string, write: () => Promise<string>) =>
    item(title, async () => download(await write()));
  const hasFile = hasGraphFile(run, trail);
  return [
    !trail.branches && item("Steps (.seq)", () => exportSequence(run, trail)),
    chart && item("Chart (.svg)", () => exportText(run, "svg", chart)),
    chart && !doubtOf(run) && item("Chart (.pdf)", () => exportChart(run, trail, "pdf")),
    graph && item("Graph (.svg)", () => exportText(run, "svg", graph)),
    hasFile && trail.branches && saved("Graph (.pdf)", () => writeWhole(run, trail, "pdf")),
    hasFile && saved("Graph (.aut)", () => writeGraph(run, trail)),
  ].filter((it) => typeof it === "object");
}

/** The very run that the list shows. Where that branches, the way through the selected step. */
function runOf(run: Run, trail: Trail): Trace {
  const { trace, cycle, isDeadEnd, exhibit, selected } = trail;
  const [steps, branches] = [stepsOf(trail), exhibit.value?.branches];
  if (branches && selected.value < 0) return { trace, cycle };
  const way = branches ? pathThrough(steps, selected.value) : steps;
  // A tester's silence is no step of the model.
  const isOfTester = ["test", "testgen", "trace"].includes(run.request.args[0] ?? "");
  const path = way.filter((it) => !isOfTester || it.label !== ":DELTA:");
  const [labels, ranks] = [path.map((it) => it.label), path.map((it) => it.rank ?? null)];
  if (branches) return { trace: labels, ranks };
  const knot = cycleStartOf(trail) ?? labels.length;
  return { trace: labels.slice(0, knot), cycle: labels.slice(knot), ranks, isDeadEnd };
}

export function Actions({ run, trail }: { run: Run; trail: Trail }) {
  const { values } = trail;
  const simulate = () => {
    if (values) openSimulator(first(values, "model"), readingWords(values), runOf(run, trail));
  };
  const exports = exportsOf(run, trail);
  return (
    <span class="runs-actions">
      {values && (
        <Button kind="quiet" icon="simulate" aria-label="Open in the simulator" onClick={simulate}>
          <span class="evidence-wide">Open in the simulator</span>
          <span class="evidence-narrow">Simulator</span>
        </Button>
      )}
      {exports.length > 0 && <MenuButton label="Export" icon="download" items={() => exports} />}
    </span>
  );
}

/** For evidence that is too large to draw at once. */
export function GraphViewButton({ run, trail }: { run: Run; trail: Trail }) {
  if (!hasGraphFile(run, trail)) return null;
  const mayGoOn = trail.branches || (!trail.isDeadEnd && trail.cycle.length === 0);
  const open = () => attempt(async () => openGraph(await writeGraph(run, trail)));
  return (
    <>
      <Button icon="graph" onClick={open}>
        Open it in the graph view
      </Button>
      {mayGoOn && (
        <p>There, the states where it ends look like deadlocks, though the model may go on.</p>
      )}
    </>
  );
}
