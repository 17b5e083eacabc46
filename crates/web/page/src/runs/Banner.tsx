// The top of a run: its outcome, its sizes, whether it is still current, and what to do next.

import { cancelRun, type Run } from "../server/runs.ts";
import { Button } from "../widgets/Button.tsx";
import { Prose } from "../widgets/Prose.tsx";
import { toastError } from "../widgets/toasts.tsx";
import { Mark } from "./Mark.tsx";
import { outcomeOf } from "./outcome.ts";
import { showForm } from "./pane.ts";
import { reportOf } from "./report.ts";
import { doubtOf } from "./staleness.ts";
import { start } from "./start.tsx";
import { taskOf, titleOf } from "./task.ts";
import { duration, sizesOf } from "./units.ts";

const PHASES = {
  preparing: "Reading and compiling…",
  searching: "Exploring…",
  "minimising from disk": "Minimising from disk…",
};

export function Banner({ run }: { run: Run }) {
  const { kind, headline, advice } = outcomeOf(run);
  const [task, doubt, result] = [taskOf(run), doubtOf(run), run.result.value];
  const latest = result ? undefined : run.progress.value.at(-1);
  const seconds = (result ?? latest)?.seconds;
  const facts = [titleOf(run), task?.path, seconds !== undefined && duration(1000 * seconds)];
  return (
    <header
      class={`runs-banner is-${kind} ${doubt ? "is-stale" : ""}`}
      tabIndex={-1}
      data-autofocus
    >
      <Mark kind={kind} />
      <div class="runs-headline">
        <div role="status">
          <h2>
            {(latest && PHASES[latest.phase]) ?? headline}
            {doubt && (
              <>
                {" "}
                <span class="badge warn">outdated</span>
              </>
            )}
          </h2>
        </div>
        <p class="muted">{facts.filter(Boolean).join(" · ")}</p>
        {result && <Sizes run={run} />}
        {advice && (
          <p>
            <Prose text={advice} />
          </p>
        )}
        {doubt && <p class="runs-doubt">{doubt} The result may no longer be true.</p>}
      </div>
      <div class="runs-actions">
        {!result && (
          <Button icon="stop" onClick={() => cancelRun(run.id).catch(toastError)}>
            Cancel
          </Button>
        )}
        {result && task && (
          <>
            <Button kind={doubt ? "primary" : "plain"} onClick={() => start(task)}>
              Run again
            </Button>
            <Button onClick={() => showForm(task, kind === "inconclusive" || kind === "error")}>
              Options
            </Button>
          </>
        )}
      </div>
    </header>
  );
}

function Sizes({ run }: { run: Run }) {
  const report = run.result.value ? reportOf(run.result.value) : {};
  const sizes = sizesOf(report);
  if (!sizes) return null;
  if (report.source) return <p>{`${sizes}, from ${sizesOf(report.source)}`}</p>;
  // A search stops at its answer, so its counts need not be those of the whole model.
  return <p>{report.verdict || report.errors?.length ? `Explored ${sizes}` : sizes}</p>;
}
