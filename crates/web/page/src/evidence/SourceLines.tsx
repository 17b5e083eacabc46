// Under the evidence: the source lines of the selected step, or the way to find them.

import { useEffect, useState } from "preact/hooks";
import { modelIs, PROGRAMS, type Values } from "../runs/fields.ts";
import type { Step } from "../runs/report.ts";
import { doubtOf } from "../runs/staleness.ts";
import type { Run } from "../server/runs.ts";
import { Button } from "../widgets/Button.tsx";
import { explain } from "./files.ts";
import { LastState, Participants } from "./Participants.tsx";
import { Label } from "./Steps.tsx";
import type { Trail } from "./trail.ts";

/** The source lines of a longer trace are found only on request. */
const MOST_EXPLAINED_UNASKED = 2000;

interface Explaining {
  isBusy?: boolean;
  complaint?: string;
  begin: (values?: Values) => void;
}

/** Replays the trail on its model: by itself if it came as labels alone and is short. */
export function useExplaining(run: Run, trail: Trail, count: number): Explaining {
  const [state, setState] = useState<Omit<Explaining, "begin">>({});
  const begin = (values?: Values) => {
    setState({ isBusy: true });
    explain(trail, values).then(
      () => setState({}),
      (error: Error) => setState({ complaint: error.message }),
    );
  };
  useEffect(() => {
    const isShort = count > 0 && count <= MOST_EXPLAINED_UNASKED;
    if (isShort && !trail.exhibit.value && !(trail.values && doubtOf(run))) begin();
  }, [trail]);
  return { ...state, begin };
}

/** The models on which a replay would tell more than is known, each with the name of its button. */
function offersOf({ values, candidates = [], exhibit }: Trail): [string, Values][] {
  const { explained, steps, length } = exhibit.value ?? {};
  if (!values) return candidates.map((it) => [`Find the source lines in ${it}`, { model: [it] }]);
  const isKnown = explained && steps?.length === length;
  if (isKnown || !modelIs(PROGRAMS)(values)) return [];
  return [[explained ? "Find the source lines of every step" : "Find the source lines", values]];
}

interface Props {
  run: Run;
  trail: Trail;
  /** The selected one, unless that is the last state. */
  step?: Step;
  ending?: string;
  explaining: Explaining;
}

export function SourceLines({ run, trail, step, ending, explaining }: Props) {
  const [exhibit, selected] = [trail.exhibit.value, trail.selected.value];
  const isStale = doubtOf(run) !== undefined;
  const hasLabels = trail.trace.length + trail.cycle.length > 0;
  const offers = isStale || explaining.isBusy || !hasLabels || step?.actors ? [] : offersOf(trail);
  const heading = step ? (
    <>
      Step {selected + 1} <Label step={step} />
    </>
  ) : (
    ending
  );
  return (
    <section class="evidence-lines" aria-label="Source lines" aria-live="polite">
      {selected >= 0 && <h3>{heading}</h3>}
      {selected >= 0 && (step ? <Participants step={step} /> : <LastState exhibit={exhibit} />)}
      {selected < 0 && exhibit?.explained && (
        <p class="muted">Pick a step to see its source lines.</p>
      )}
      {selected >= 0 && exhibit?.explained && isStale && (
        <p class="runs-doubt">These are the lines as they were. They may have moved since.</p>
      )}
      {explaining.isBusy && (
        <p class="muted">
          <span class="spinner" /> Finding the source lines…
        </p>
      )}
      {explaining.complaint && <p class="muted">No source lines: {explaining.complaint}.</p>}
      {offers.map(([title, values]) => (
        <Button key={title} onClick={() => explaining.begin(values)}>
          {title}
        </Button>
      ))}
    </section>
  );
}
