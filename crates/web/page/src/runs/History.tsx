// The runs so far, the latest first.

import type { Run } from "../server/runs.ts";
import { forgetRun } from "../server/runs.ts";
import { List } from "../widgets/List.tsx";
import { toastError } from "../widgets/toasts.tsx";
import { Mark } from "./Mark.tsx";
import { outcomeOf } from "./outcome.ts";
import { shown } from "./pane.ts";
import { doubtOf } from "./staleness.ts";
import { noteOf, titleOf } from "./task.ts";
import { plural } from "./units.ts";

export function History({ all, current }: { all: readonly Run[]; current?: Run }) {
  const items = all.toReversed();
  const select = (index: number) => {
    shown.value = { run: items[index]?.id };
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Delete" && current?.result.value) forgetRun(current.id).catch(toastError);
  };
  return (
    <div class="runs-history" style={{ "--rows": Math.min(items.length, 6.5) }}>
      <List
        label="History"
        items={items}
        keyOf={(run) => run.id}
        selected={current ? items.indexOf(current) : -1}
        onSelect={select}
        onKeyDown={onKeyDown}
      >
        {(run) => <Row run={run} />}
      </List>
    </div>
  );
}

function Row({ run }: { run: Run }) {
  const { kind, headline } = outcomeOf(run);
  const isStale = doubtOf(run) !== undefined;
  const states = kind === "running" && run.progress.value.at(-1)?.states;
  const time = new Date(run.startedAt).toLocaleTimeString([], { timeStyle: "short" });
  return (
    <span class={`runs-row ${isStale ? "is-stale" : ""}`}>
      <Mark kind={kind} />
      <span class="clipped">
        {states ? plural(states, "state") : headline}
        <span class="muted">
          {" · "}
          {titleOf(run)} · {noteOf(run)?.path}
        </span>
      </span>
      {isStale && <span class="badge warn">outdated</span>}
      <time class="muted">{time}</time>
    </span>
  );
}
