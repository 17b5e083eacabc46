// The explored and the waiting states of a search, over time.

import type { Progress } from "../server/runs.ts";
import { duration, roughly } from "./units.ts";

const SERIES = [
  { name: "explored", of: (sample: Progress) => sample.states - sample.unexplored },
  { name: "waiting", of: (sample: Progress) => sample.unexplored },
];

/** The least of 1, 2, 5, 10, 20... that is not below the count. */
function roundedUp(count: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(count, 10)));
  return power * ([1, 2, 5].find((factor) => factor * power >= count) ?? 10);
}

export function Plot({ samples }: { samples: readonly Progress[] }) {
  const seconds = Math.max(samples.at(-1)?.seconds ?? 0, 0.1);
  const top = roundedUp(Math.max(0, ...SERIES.flatMap(({ of }) => samples.map(of))));
  const line = (of: (sample: Progress) => number) =>
    `M0,100${samples.map((it) => `L${(100 * it.seconds) / seconds},${100 - (100 * of(it)) / top}`).join("")}`;
  return (
    <figure class="runs-plot" aria-label="States over time">
      <div class="runs-plot-scale muted">
        <span>{roughly(top)}</span>
        <span>{roughly(top / 2)}</span>
        <span>0</span>
      </div>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
        <path class="runs-plot-grid" d="M0,0H100M0,50H100M0,100H100" />
        {SERIES.map(({ name, of }) => (
          <g key={name} class={`is-${name}`}>
            <path class="runs-plot-area" d={`${line(of)}V100Z`} />
            <path class="runs-plot-line" d={line(of)} />
          </g>
        ))}
      </svg>
      <figcaption class="muted">
        <span>0 s</span>
        {SERIES.map(({ name }) => (
          <span key={name} class={`runs-plot-key is-${name}`}>
            {name} states
          </span>
        ))}
        <span>{duration(1000 * seconds)}</span>
      </figcaption>
    </figure>
  );
}
