// The trace that a search found: its steps, and the ways from it to the source and the simulator.

import { useSignal } from "@preact/signals";
import { openSimulator } from "../simulator/open.ts";
import { Button, IconButton } from "../widgets/Button.tsx";
import { List } from "../widgets/List.tsx";
import { MenuButton } from "../widgets/Menu.tsx";
import { attempt } from "../widgets/toasts.tsx";
import { exportMenu, showChart } from "./exports.ts";
import type { Graph } from "./graph.ts";
import { isSameStep } from "./picture.ts";
import type { Trace } from "./protocol.ts";
import { counted } from "./words.ts";

export function TracePanel({ graph, trace }: { graph: Graph; trace: Trace }) {
  const { session, selection, sources, stage } = graph;
  const { steps, start, startName, isShortest } = trace;
  const row = useSignal(-1);
  const step = steps[row.value];
  const simulate = async () => {
    const { ranks } = await session.ask({ do: "ranks" });
    openSimulator(session.path, session.options, { trace: steps.map((it) => it.label), ranks });
  };
  const choose = (index: number) => {
    row.value = index;
    selection.select(steps[index]?.to, steps[index]);
  };
  const clear = () => {
    session.trace.value = undefined;
    stage.focus();
  };
  return (
    <>
      <header class="graph-heading">
        <h2>
          {counted(steps.length, "step")} from {startName} to {steps.at(-1)?.name ?? startName}
        </h2>
        <span class={`badge ${isShortest ? "" : "warn"}`}>
          {isShortest ? "shortest" : "may not be shortest"}
        </span>
      </header>
      <div class="graph-actions">
        {start === 0 && (
          <Button icon="simulate" onClick={simulate}>
            Simulate it
          </Button>
        )}
        <IconButton icon="source" label="View the source" onClick={() => sources.show()} />
        <IconButton
          icon="picture"
          label="View it as a chart"
          onClick={() => attempt(() => showChart(session))}
        />
        <MenuButton
          label="Export the trace"
          icon="download"
          isIconOnly
          items={() => exportMenu(session, "trace")}
        />
        <IconButton icon="close" label="Clear the trace" onClick={clear} />
      </div>
      <List
        label="Trace"
        items={steps}
        selected={step && isSameStep(step, selection.step.value) ? row.value : -1}
        onSelect={choose}
        onActivate={() => sources.show()}
      >
        {({ label, name }, index) => (
          <>
            <span class="graph-count muted">{index + 1}</span>{" "}
            <span class="code clipped" title={label}>
              {label}
            </span>{" "}
            <span class="graph-end muted">to {name}</span>
          </>
        )}
      </List>
    </>
  );
}
