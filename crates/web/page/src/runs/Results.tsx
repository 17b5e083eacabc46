// The pane of results: the history, over a form or one run.

import "../core.ts";
import { useState } from "preact/hooks";
import { forgetRun, runs } from "../server/runs.ts";
import { Button } from "../widgets/Button.tsx";
import { toastError } from "../widgets/toasts.tsx";
import { Form } from "./Form.tsx";
import { History } from "./History.tsx";
import { shown, shownRun } from "./pane.ts";
import { RunView } from "./RunView.tsx";
import "./results.css";

export function Results() {
  const [showsHistory, setShowsHistory] = useState(false);
  const { form } = shown.value;
  const all = runs.value;
  const run = shownRun.value;
  const ended = all.filter((it) => it.result.value);
  const clear = () => Promise.all(ended.map((it) => forgetRun(it.id))).catch(toastError);
  return (
    <div class="runs-pane">
      {all.length > 0 && (
        <div class="toolbar">
          <Button
            kind="quiet"
            icon="history"
            aria-expanded={showsHistory}
            onClick={() => setShowsHistory(!showsHistory)}
          >
            History <span class="badge">{all.length}</span>
          </Button>
          {ended.length < all.length && (
            <span class="runs-busy muted">
              <span class="spinner" /> {all.length - ended.length} running
            </span>
          )}
          <span class="spacer" />
          {showsHistory && (
            <Button kind="quiet" disabled={ended.length === 0} onClick={clear}>
              Clear the history
            </Button>
          )}
        </div>
      )}
      {showsHistory && all.length > 0 && <History all={all} current={form ? undefined : run} />}
      {form ? (
        <Form key={`${form.operation.id} ${form.path}`} task={form} />
      ) : run ? (
        <RunView key={run.id} run={run} />
      ) : (
        <p class="empty">Open a model, and pick an operation above it. Its result shows here.</p>
      )}
    </div>
  );
}
