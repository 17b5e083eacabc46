// Evidence as a list, a chart or a graph. They share one selection, which the editor follows.

import { useEffect, useMemo } from "preact/hooks";
import type { Step } from "../runs/report.ts";
import { plural } from "../runs/units.ts";
import type { Run } from "../server/runs.ts";
import { describeKeys } from "../shell/commands.ts";
import { reveal } from "../shell/source.ts";
import { Actions, GraphViewButton } from "./Actions.tsx";
import { castOf } from "./cast.ts";
import { Picture } from "./Picture.tsx";
import { SourceLines } from "./SourceLines.tsx";
import { Steps, TERMINATED } from "./Steps.tsx";
import { cycleStartOf, marksOf, stepsOf, type Trail } from "./trail.ts";
import "./evidence.css";

describeKeys("Evidence", [
  ["↑ ↓", "Choose a step, and mark its source lines"],
  ["Enter", "Go to its line in the editor"],
  ["+ − 0", "Zoom the chart or the graph"],
]);

function endingOf({ exhibit, isDeadEnd }: Trail, last?: Step): string | undefined {
  const { misfit, error } = exhibit.value ?? {};
  if (misfit?.label) return `${misfit.label} is impossible here`;
  if (misfit) return `There is no ${misfit.claim} here`;
  if (error) return "Then an error";
  if (!isDeadEnd) return undefined;
  const hasExited = /^exit( |$)/.test(last?.unhidden ?? last?.label ?? "");
  return hasExited ? TERMINATED : "Then nothing can happen";
}

function summaryOf({ branches, exhibit }: Trail, count: number, cycleStart?: number): string {
  if (branches && exhibit.value?.branches) return `a graph of ${plural(count, "step")}`;
  if (branches) return `${plural(count, "step")}, then a graph too large to show`;
  if (cycleStart === undefined) return plural(count, "step");
  return `${plural(cycleStart, "step")}, then ${count - cycleStart} for ever`;
}

export function Evidence({
  run,
  trail,
  view,
}: {
  run: Run;
  trail: Trail;
  view: "Steps" | "Chart" | "Graph";
}) {
  const exhibit = trail.exhibit.value;
  const steps = useMemo(() => stepsOf(trail), [trail, exhibit]);
  const [cycleStart, ending] = [cycleStartOf(trail), endingOf(trail, steps.at(-1))];
  const cast = useMemo(() => castOf(steps, exhibit?.processes), [steps, exhibit]);
  const isBusy = trail.search.value?.cancel !== undefined;
  const selected = trail.selected.value;

  const marksAt = (index: number) => {
    const step = steps[index];
    return marksOf(step ? cast.actorsOf(step) : [exhibit?.error ?? {}, ...cast.waiting]);
  };
  const selection = {
    selected,
    onSelect: (index: number) => {
      trail.selected.value = index;
      reveal(marksAt(index));
    },
    onActivate: () =>
      trail.selected.value >= 0 && reveal(marksAt(trail.selected.value), { focus: true }),
  };
  useEffect(() => () => void (trail.selected.peek() >= 0 && reveal([])), [trail]);

  const picture = view === "Chart" ? exhibit?.chart : exhibit?.graph;
  const absence = () => {
    if (isBusy) return "Drawing…";
    if (!exhibit) return "This evidence has only its labels.";
    if (view === "Chart" && trail.branches)
      return "Evidence that branches has no chart. See its graph.";
    return "This evidence is too large to draw here.";
  };
  return (
    <div class="evidence">
      <div class="toolbar">
        <span class="evidence-summary">
          <b>{trail.noun}</b>{" "}
          <span class="muted">{summaryOf(trail, steps.length, cycleStart)}</span>
        </span>
        <Actions run={run} trail={trail} />
      </div>
      {view === "Steps" ? (
        <Steps steps={steps} cast={cast} cycleStart={cycleStart} ending={ending} {...selection} />
      ) : picture ? (
        <Picture
          key={view}
          label={view}
          text={picture}
          stepCount={steps.length}
          last={steps.length - (ending ? 0 : 1)}
          {...selection}
        />
      ) : (
        <div class="empty">
          <p>{absence()}</p>
          {view === "Graph" && !isBusy && <GraphViewButton run={run} trail={trail} />}
        </div>
      )}
      <SourceLines run={run} trail={trail} step={steps[selected]} ending={ending} cast={cast} />
    </div>
  );
}
