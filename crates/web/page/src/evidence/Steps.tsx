// Evidence as a list. Only the rows in view exist, so its length costs nothing.

import { useMemo } from "preact/hooks";
import type { Step } from "../runs/report.ts";
import { List } from "../widgets/List.tsx";
import type { Cast } from "./cast.ts";

/** The one ending that is no fault. */
export const TERMINATED = "Then it has terminated";

interface Props {
  steps: readonly Step[];
  cast: Cast;
  cycleStart?: number;
  /** What the last state is, if it has a row. */
  ending?: string;
  selected: number;
  onSelect: (index: number) => void;
  onActivate: () => void;
}

export function Steps({
  steps,
  cast,
  cycleStart = Infinity,
  ending,
  selected,
  onSelect,
  onActivate,
}: Props) {
  const count = steps.length + (ending ? 1 : 0);
  const rows = useMemo(() => Array.from({ length: count }, (_, index) => index), [count]);
  if (count === 0) return <p class="empty">It has no step: the initial state is enough.</p>;
  const row = (index: number) => {
    const step = steps[index];
    if (!step)
      return (
        <span class={`evidence-step evidence-ending ${ending === TERMINATED ? "" : "is-bad"}`}>
          <b class="clipped">{ending}</b>
        </span>
      );
    const processes = cast.actorsOf(step).map((actor) => actor.process);
    return (
      <span class={`evidence-step ${index >= cycleStart ? "is-in-cycle" : ""}`}>
        <span class="evidence-number muted">{index + 1}</span>
        <Label step={step} />
        {index === cycleStart && <span class="badge warn">repeats from here</span>}
        {step.from !== undefined && <span class="badge">also after {stateOf(step.from)}</span>}
        {step.back_to !== undefined && (
          <span class="badge">
            {index >= cycleStart
              ? `back to step ${cycleStart + 1}`
              : `joins ${stateOf(step.back_to)}`}
          </span>
        )}
        <span class="evidence-actors muted clipped">{processes.join(", ")}</span>
      </span>
    );
  };
  return (
    <div class="evidence-steps" style={{ "--digits": String(steps.length).length }}>
      <List
        label="Steps"
        items={rows}
        selected={selected}
        onSelect={onSelect}
        onActivate={onActivate}
      >
        {row}
      </List>
    </div>
  );
}

const stateOf = (step: number) => (step === 0 ? "the start" : `step ${step}`);

export function Label({ step: { label, unhidden = label } }: { step: Step }) {
  return (
    <span class="code clipped">
      {label}
      {unhidden !== label && <span class="muted"> ({unhidden})</span>}
    </span>
  );
}
