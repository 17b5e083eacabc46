// Under the evidence: the source lines of the selected step, or the way to find them.

import { useEffect } from "preact/hooks";
import { modelIs, PROGRAMS, type Values } from "../runs/fields.ts";
import type { Step } from "../runs/report.ts";
import { doubtOf } from "../runs/staleness.ts";
import type { Run } from "../server/runs.ts";
import { Button } from "../widgets/Button.tsx";
import { Prose } from "../widgets/Prose.tsx";
import type { Cast } from "./cast.ts";
import { explain } from "./files.ts";
import { LastState, Participants } from "./Participants.tsx";
import { Label } from "./Steps.tsx";
import type { Trail } from "./trail.ts";

/** The source lines of a longer trace are found only on request. */
const MOST_EXPLAINED_UNASKED = 2000;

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
  cast: Cast;
  /** The selected one, unless that is the last state. */
  step?: Step;
  ending?: string;
}

export function SourceLines({ run, trail, cast, step, ending }: Props) {
  const [exhibit, selected] = [trail.exhibit.value, trail.selected.value];
  const isStale = doubtOf(run) !== undefined;
  const { cancel, complaint } = trail.search.value ?? {};
  const count = trail.trace.length + trail.cycle.length;
  useEffect(() => {
    const isBare = !trail.exhibit.value && !trail.search.value && !(trail.values && isStale);
    if (isBare && count > 0 && count <= MOST_EXPLAINED_UNASKED) explain(trail);
  }, [trail]);
  const offers = isStale || cancel || count === 0 || step?.actors ? [] : offersOf(trail);
  const heading = step ? (
    <>
      Step {selected + 1} <Label step={step} />
    </>
  ) : (
    ending
  );
  return (
    <section
      class={`evidence-lines ${selected >= 0 ? "is-open" : ""}`}
      aria-label="Source lines"
      aria-live="polite"
    >
      {selected >= 0 && <h3>{heading}</h3>}
      {selected >= 0 &&
        (step ? (
          <Participants actors={cast.actorsOf(step)} />
        ) : (
          <LastState exhibit={exhibit} waiting={cast.waiting} />
        ))}
      {selected < 0 && exhibit?.explained && (
        <p class="muted">Pick a step to see its source lines.</p>
      )}
      {selected >= 0 && exhibit?.explained && isStale && (
        <p class="runs-doubt">These are the lines as they were. They may have moved since.</p>
      )}
      {step && trail.values && !modelIs(PROGRAMS)(trail.values) && (
        <p class="muted">A graph file has no source lines.</p>
      )}
      {cancel && (
        <p class="muted">
          <span class="spinner" /> Finding the source lines…{" "}
          <Button onClick={cancel}>Cancel</Button>
        </p>
      )}
      {complaint && (
        <p class="muted">
          No source lines: <Prose text={complaint} />.
        </p>
      )}
      {offers.map(([title, values]) => (
        <Button key={title} onClick={() => explain(trail, values)}>
          {title}
        </Button>
      ))}
    </section>
  );
}
