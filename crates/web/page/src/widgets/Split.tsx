// Two panes, and between them a bar that the pointer or the arrows move.

import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { recall, remember } from "../shell/memory.ts";
import "./split.css";

const LEAST_SHARE = 0.1;
const STEP = 0.03;

export function Split(props: {
  /** The share is remembered under it. */
  name: string;
  label: string;
  direction: "row" | "column";
  /** Of the first pane, until the user moves the bar. */
  share: number;
  /** That pane keeps its state, and the other takes its room. */
  hidden?: "first" | "second";
  children: [ComponentChildren, ComponentChildren];
}) {
  const isRow = props.direction === "row";
  const key = `split ${props.name} ${props.direction}`;
  const moved = useSignal<Record<string, number>>({});
  const share = moved.value[key] ?? recall<number>(key) ?? props.share;
  const move = (wanted: number) => {
    const allowed = Math.max(LEAST_SHARE, Math.min(1 - LEAST_SHARE, wanted));
    moved.value = { ...moved.value, [key]: allowed };
    remember(key, allowed);
  };
  const drag = (event: PointerEvent & { currentTarget: HTMLElement }) => {
    const box = event.currentTarget.parentElement?.getBoundingClientRect();
    if (!box || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
    move(isRow ? (event.clientX - box.x) / box.width : (event.clientY - box.y) / box.height);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const way = (isRow ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"]).indexOf(event.key);
    if (way < 0) return;
    event.preventDefault();
    move(share + (way ? STEP : -STEP));
  };
  const pane = (which: "first" | "second", part: number, content: ComponentChildren) => (
    <div class="split-pane" hidden={props.hidden === which} style={{ flexGrow: 100 * part }}>
      {content}
    </div>
  );
  return (
    <div class={`split ${props.direction}`}>
      {pane("first", share, props.children[0])}
      <hr
        class="split-bar"
        hidden={props.hidden !== undefined}
        tabIndex={0}
        aria-label={props.label}
        aria-orientation={isRow ? "vertical" : "horizontal"}
        aria-valuenow={Math.round(100 * share)}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={drag}
        onDblClick={() => move(props.share)}
        onKeyDown={onKeyDown}
      />
      {pane("second", 1 - share, props.children[1])}
    </div>
  );
}
