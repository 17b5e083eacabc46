// Where evidence can go: into a file or the simulator.

import { readingWords } from "../runs/command.ts";
import { first } from "../runs/fields.ts";
import type { Run } from "../server/runs.ts";
import { openSimulator } from "../simulator/open.ts";
import { Button } from "../widgets/Button.tsx";
import { MenuButton, type MenuItem } from "../widgets/Menu.tsx";
import { exportChart, exportSequence, exportText, exportWhole } from "./files.ts";
import type { Trail } from "./trail.ts";

function exportsOf(run: Run, trail: Trail): MenuItem[] {
  const { chart, graph } = trail.exhibit.value ?? {};
  const item = (title: string, run: () => Promise<void>) => ({ title, run });
  const isRebuilt = trail.branches && trail.result !== undefined;
  return [
    !trail.branches && item("Steps (.seq)", () => exportSequence(run, trail)),
    chart && item("Chart (.svg)", () => exportText(run, "svg", chart)),
    chart && item("Chart (.pdf)", () => exportChart(run, trail, "pdf")),
    graph && item("Graph (.svg)", () => exportText(run, "svg", graph)),
    isRebuilt && item("Whole graph (.pdf)", () => exportWhole(run, trail, "pdf")),
    isRebuilt && item("Whole graph (.aut)", () => exportWhole(run, trail, "aut")),
  ].filter((it) => typeof it === "object");
}

export function Actions({ run, trail }: { run: Run; trail: Trail }) {
  const { values, trace, cycle } = trail;
  const simulate = () =>
    values && openSimulator(first(values, "model"), readingWords(values), { trace, cycle });
  return (
    <span class="runs-actions">
      {values && (
        <Button kind="quiet" icon="simulate" onClick={simulate}>
          Open in the simulator
        </Button>
      )}
      <MenuButton label="Export" icon="download" items={() => exportsOf(run, trail)} />
    </span>
  );
}
