// How a search goes, or went: its figures, its plot and the labels that it has met.

import { useMemo, useState } from "preact/hooks";
import type { Progress, Run } from "../server/runs.ts";
import { TextField } from "../widgets/fields.tsx";
import { List } from "../widgets/List.tsx";
import { Plot } from "./Plot.tsx";
import { bytes, digits, roughly } from "./units.ts";
import "./monitor.css";

const RATE_SECONDS = 2;

export function Monitor({ run }: { run: Run }) {
  const samples = run.progress.value;
  const last = samples.at(-1);
  if (!last) return <p class="empty">Starting…</p>;
  const figures = {
    States: digits(last.states),
    Transitions: digits(last.transitions),
    Waiting: digits(last.unexplored),
    "States a second": roughly(rateOf(samples, last)),
    Memory: bytes(last.memory),
  };
  return (
    <div class="runs-monitor">
      <dl class="runs-figures">
        {Object.entries(figures).map(([name, figure]) => (
          <div key={name}>
            <dt class="muted">{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      <Plot samples={samples} />
      <Labels labels={run.labels.value} count={last.labels} />
    </div>
  );
}

function rateOf(samples: readonly Progress[], last: Progress): number {
  const before = samples.findLast((sample) => sample.seconds <= last.seconds - RATE_SECONDS);
  const { seconds, states } =
    before && before.states <= last.states ? before : { seconds: 0, states: 0 };
  return Math.round((last.states - states) / Math.max(last.seconds - seconds, 0.001));
}

function Labels({ labels, count }: { labels: readonly string[]; count: number }) {
  const [filter, setFilter] = useState("");
  const [selected, setSelected] = useState(-1);
  const matching = useMemo(() => {
    const part = filter.trim().toLowerCase();
    const { compare } = new Intl.Collator("en", { numeric: true });
    return labels.filter((label) => label.toLowerCase().includes(part)).sort(compare);
  }, [labels, filter]);
  const listed =
    count > labels.length ? `${digits(labels.length)} of ${digits(count)}` : digits(labels.length);
  return (
    <div class="runs-labels">
      <TextField
        label={`Labels met (${listed})`}
        type="search"
        placeholder="Filter"
        value={filter}
        onValue={setFilter}
      />
      <List
        label="Labels"
        items={matching}
        selected={selected}
        onSelect={setSelected}
        rowHeight={22}
      >
        {(label) => <span class="code clipped">{label}</span>}
      </List>
    </div>
  );
}
