// The current path as a sequence chart, which karri draws. To select a step is to go there, and the
// steps that are then undone stay in sight, faded.

import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { Picture } from "../evidence/Picture.tsx";
import { visit } from "./actions.ts";
import { leadsTo, type Paths, type Row } from "./paths.ts";
import type { Session } from "./session.ts";

/** How many of the last steps are drawn at first, and at most. Each new step draws them again. */
const [FIRST_STEPS, MOST_STEPS] = [50, 5000];

interface Drawn {
  svg: string;
  paths: Paths;
  end: Row;
  most: number;
}

export function Chart({ session }: { session: Session }) {
  const most = useSignal(FIRST_STEPS);
  const drawn = useSignal<Drawn | undefined>(undefined);
  const pane = useRef<HTMLDivElement>(null);
  const [{ paths }, here] = [session.tried.value, session.here.value];
  const isFresh = drawn.value?.paths === paths && here && shows(drawn.value, here, most.value);
  // It waits for other work, so that a burst of steps draws only the last.
  const isDue = here && !isFresh && session.tasks.value === 0 && !session.failure.value;
  useEffect(() => {
    if (!isDue) return;
    session.enqueue(async () => {
      const [count, end] = [most.peek(), session.here.peek()];
      const { chart: svg = "" } = (await session.ask({ chart: count })) ?? {};
      if (end) drawn.value = { svg, paths: session.tried.peek().paths, end, most: count };
    });
  }, [isDue]);
  useEffect(() => {
    pane.current?.querySelector("[data-end]")?.scrollIntoView({ block: "nearest" });
  }, [drawn.value]);

  if (!drawn.value) return null;
  const { svg, end } = drawn.value;
  if (!svg) return <p class="empty">The chart was interrupted. The next step draws it again.</p>;
  const steps = (session.wanted.value ?? (isFresh ? here : end)).steps;
  const onSelect = (index: number) => {
    let row: Row | undefined = end;
    while (row && (row.steps > index + 1 || row.kind === "choice")) row = paths.parentOf(row);
    if (drawn.peek()?.paths === paths) visit(session, row);
  };
  const showMore = () => {
    most.value = Math.min(10 * most.value, MOST_STEPS);
    pane.current?.querySelector<HTMLElement>("[role=application]")?.focus();
  };
  return (
    <div class={steps === 0 ? "sim-chart is-undone" : "sim-chart"} ref={pane}>
      {end.steps > most.value && most.value < MOST_STEPS && (
        <p class="muted">
          The last {most.value} steps.{" "}
          <button type="button" class="sim-link" onClick={showMore}>
            Show more
          </button>
        </p>
      )}
      <Picture
        label="Chart"
        text={svg}
        last={end.steps - 1}
        stepCount={end.steps}
        selected={steps - 1}
        onSelect={onSelect}
        onActivate={() => {}}
      />
    </div>
  );
}

function shows({ end, most }: Drawn, row: Row, wanted: number): boolean {
  const isInSight = end.steps <= most || row.steps > end.steps - most;
  return most === wanted && isInSight && leadsTo(row, end);
}
