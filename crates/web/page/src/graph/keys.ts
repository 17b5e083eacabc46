// The keys of the canvas, and those of the whole view.

import { plus } from "./geometry.ts";
import type { Graph } from "./graph.ts";
import type { Point } from "./protocol.ts";

/** In pixels, points and degrees. */
const [PAN, NUDGE, TURN] = [80, 10, 10];

const ARROWS = directions("arrowup", "arrowleft", "arrowdown", "arrowright");
const PANNING = directions("w", "a", "s", "d");
const TURNING = directions("i", "j", "k", "l");

function directions(up: string, left: string, down: string, right: string): Map<string, Point> {
  return new Map([
    [up, [0, -1]],
    [left, [-1, 0]],
    [down, [0, 1]],
    [right, [1, 0]],
  ]);
}

export function onCanvasKey(event: KeyboardEvent, graph: Graph, focusSearch: () => void): void {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const action = key === "/" ? focusSearch : actionOf(key, event.shiftKey, graph);
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}

function actionOf(key: string, isShifted: boolean, graph: Graph): (() => void) | undefined {
  const { session, selection, search, stage } = graph;
  const state = selection.state.value;
  const arrow = ARROWS.get(key);
  const turn = TURNING.get(key) ?? (!state && isShifted ? arrow : undefined);
  const pan = PANNING.get(key) ?? (state ? undefined : arrow);
  if (turn && session.picture.value?.scene.camera)
    return () => graph.turn(plus([0, 0], turn, -TURN), true);
  if (pan) return () => stage.pan(plus([0, 0], pan, -PAN));
  if (arrow && isShifted) return () => graph.nudge(plus([0, 0], arrow, NUDGE));
  const first = session.picture.value?.state(0) ?? session.picture.value?.scene.states[0];
  const exit = selection.exits.value[selection.chosen.value];
  const onward = selection.exits.value.find((it) => it.way !== "in");
  const always: Record<string, () => void> = {
    "+": () => stage.magnify(1.4),
    "=": () => stage.magnify(1.4),
    "-": () => stage.magnify(1 / 1.4),
    0: () => stage.fit(),
    n: () => graph.findNext(isShifted ? -1 : 1),
    home: () => selection.select(first?.id),
    enter: () => selection.select(first?.id),
    escape: () => {
      if (exit) selection.select(state?.id);
      else if (state) selection.select(undefined);
      else [search.text.value, session.trace.value] = ["", undefined];
    },
  };
  const ofState: Record<string, () => void> | undefined = state && {
    arrowleft: () => selection.turn(-1),
    arrowright: () => selection.turn(1),
    arrowdown: () => selection.take(exit ?? onward),
    arrowup: () => selection.back(),
    enter: () => (exit ? selection.take(exit) : graph.toggle(state)),
    u: () => graph.unfold(state),
    f: () => graph.fold(state),
    o: () => graph.around(state),
    t: () => graph.trace(state),
    v: () => graph.sources.show(),
    h: () => selection.nextHandle(),
    delete: () => graph.straighten(),
    backspace: () => graph.straighten(),
  };
  return ofState?.[key] ?? always[key];
}

/** Undoing and searching work wherever in the view the focus is. */
export function onViewKey(event: KeyboardEvent, graph: Graph, focusSearch: () => void): void {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  const isTyping = event.target instanceof HTMLInputElement;
  const actions: Record<string, (() => void) | false> = {
    f: focusSearch,
    z: !isTyping && (() => graph.revise(event.shiftKey ? "redo" : "undo")),
    y: !isTyping && (() => graph.revise("redo")),
  };
  const action = actions[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}
