// The simulator's tab: the moves, the tree and the details, placed as its size allows.

import "../core.ts";
import { useSignal } from "@preact/signals";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useTab } from "../shell/views.ts";
import { Split } from "../widgets/Split.tsx";
import { Tabs } from "../widgets/Tabs.tsx";
import { Chart } from "./Chart.tsx";
import { Console, type Exchange, type } from "./Console.tsx";
import { keyHandler } from "./keys.ts";
import { Messages } from "./Messages.tsx";
import { Moves } from "./Moves.tsx";
import { Failure, Unsaved } from "./Notices.tsx";
import type { Subject } from "./open.ts";
import { Processes } from "./Processes.tsx";
import type { Session } from "./session.ts";
import { Toolbar } from "./Toolbar.tsx";
import { Tree } from "./Tree.tsx";
import { useMarks, useSession } from "./useSession.ts";
import "./simulator.css";

const DETAILS = ["Paths", "Processes", "Chart", "Console"] as const;
type Detail = (typeof DETAILS)[number];

/** In pixels. A wide view has the details at its side, and a low one has the tree among them. */
const WIDE = 860;
const LOW = 560;

export function Simulator(subject: Subject) {
  const session = useSession(subject);
  const view = useRef<HTMLElement>(null);
  useMarks(session, view, useTab().isShown);
  const shape = useSignal<"wide" | "tall" | "low">("tall");
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      const { width = 0, height = 0 } = entry?.contentRect ?? {};
      if (width > 0) shape.value = width >= WIDE ? "wide" : height < LOW ? "low" : "tall";
    });
    if (view.current) observer.observe(view.current);
    return () => observer.disconnect();
  }, []);

  const chosen = useSignal<Detail | undefined>(undefined);
  const log = useSignal<Exchange[]>([]);
  const typeLine = (line: string) => {
    chosen.value = "Console";
    type(session, log, line);
  };
  const onKeyDown = useMemo(() => keyHandler(session, typeLine), [session]);
  const isLow = shape.value === "low";
  const details = DETAILS.slice(isLow ? 0 : 1);
  const detail = details.find((it) => it === chosen.value) ?? details[0];

  return (
    <section class="simulator" aria-label="Simulator" ref={view} onKeyDown={onKeyDown}>
      <Toolbar session={session} type={typeLine} />
      <Unsaved session={session} />
      <Failure session={session} />
      <Split
        name={`simulator ${shape.value}`}
        label="Size of the details"
        direction={shape.value === "wide" ? "row" : "column"}
        share={shape.value === "tall" ? 0.58 : 0.5}
      >
        <Split
          name="simulator moves"
          label="Size of the moves"
          direction="column"
          share={0.48}
          hidden={isLow ? "second" : undefined}
        >
          <Moves session={session} />
          <section class="sim-pane">
            <header>
              <h3>Paths tried</h3>
            </header>
            {!isLow && <Tree session={session} />}
          </section>
        </Split>
        <Tabs
          label="Details"
          tabs={details.map((id) => ({ id, title: id }))}
          selected={detail}
          onSelect={(id) => {
            chosen.value = id;
          }}
        >
          {detail === "Paths" && <Tree session={session} />}
          {detail === "Processes" && <Processes session={session} />}
          {detail === "Chart" && <Chart session={session} />}
          {detail === "Console" && <Console session={session} log={log} />}
        </Tabs>
      </Split>
      <Remarks session={session} />
    </section>
  );
}

function Remarks({ session }: { session: Session }) {
  return (
    <div role="status" aria-label="Messages">
      <Messages remarks={session.remarks.value} />
    </div>
  );
}
