// The mouse and the finger: select, drag a state or a handle, turn. The rest pans and zooms.

import { type D3DragEvent, drag } from "d3-drag";
import { pointer, select } from "d3-selection";
import { badgeOf } from "./brush.ts";
import { distance, plus } from "./geometry.ts";
import type { Graph } from "./graph.ts";
import { type Handle, handleAt, pulled, straightened } from "./handles.ts";
import { type Arc, stepOf } from "./picture.ts";
import type { Point, State } from "./protocol.ts";
import { spoken } from "./words.ts";

/** In pixels. */
const REACH = 7;
const TREMOR = 3;
const DEGREES_PER_PIXEL = 0.4;
/** Below this scale, only what is selected can be dragged, or no room would be left to pan by. */
const GRASPABLE = 0.3;

type Target =
  | { state: State; isBadge: boolean; arc?: undefined }
  | { arc: Arc; handle?: Handle; state?: undefined };

/** `start` is in pixels. With no target, the drag turns the graph. */
type Grasp = { target?: Target; start: Point; hasMoved: boolean };

/** It must come before the stage's own listeners, which get what it leaves. */
export function listenToPointer(canvas: HTMLCanvasElement, graph: Graph): void {
  const { session, stage } = graph;
  const under = (event: MouseEvent) =>
    targetAt(stage.view.value.invert(pointer(event, canvas)), graph);
  const choose = (target?: Target) => stage.pointing(() => selectTarget(target, graph));

  type Event = D3DragEvent<HTMLCanvasElement, unknown, Grasp>;
  const grasp = ({ x, y, sourceEvent }: Event): Grasp | undefined => {
    if (sourceEvent.shiftKey || sourceEvent.touches?.length > 1) return undefined;
    const found = targetAt(stage.view.value.invert([x, y]), graph);
    const target = found && isGraspable(found, graph) ? found : undefined;
    const turns = session.picture.value?.scene.camera && stage.dragTurns.value;
    return target || turns ? { target, start: [x, y], hasMoved: false } : undefined;
  };
  const move = ({ subject, x, y, dx, dy }: Event) => {
    const { target, start } = subject;
    if (!subject.hasMoved && distance(start, [x, y]) <= TREMOR) return;
    if (!subject.hasMoved && target) choose(target);
    subject.hasMoved = true;
    const view = stage.view.value;
    const moved = (point: Point) => plus(point, plus([x, y], start, -1), 1 / view.k);
    if (target?.arc) {
      const handle = target.handle ?? handleAt(target.arc, view.invert(start));
      session.begin(pulled(target.arc, handle, moved(handle.at)));
    } else if (target) {
      session.begin({ do: "move", state: target.state.id, to: moved(target.state.at) });
    } else graph.turn([-dx * DEGREES_PER_PIXEL, -dy * DEGREES_PER_PIXEL], false);
  };
  const dragging = drag<HTMLCanvasElement, unknown, Grasp | undefined>()
    .container(canvas)
    .clickDistance(TREMOR)
    .subject(grasp)
    .on("drag", move)
    .on("end", () => session.send());

  select(canvas)
    .call(dragging)
    .on("click", (event: MouseEvent) => {
      if (event.detail > 1) return;
      const target = under(event);
      choose(target);
      if (target?.state && target.isBadge) void graph.unfold(target.state);
    })
    .on("dblclick", (event: MouseEvent) => {
      const target = under(event);
      if (target?.state && !target.isBadge) graph.toggle(target.state);
      else if (target?.arc) void session.ask(straightened(target.arc, target.handle), "Drawing");
    })
    .on("mousemove mouseleave", (event: MouseEvent) => {
      const target = event.type === "mousemove" && !event.buttons ? under(event) : undefined;
      stage.hovered.value = target?.state ?? target?.arc;
      canvas.title = target?.arc?.label.texts.slice(0, 30).join("\n") ?? spoken(target?.state);
      canvas.style.cursor = target ? "pointer" : "";
    });
}

function targetAt(point: Point, { session, selection, stage }: Graph): Target | undefined {
  const [picture, { k }, chosen] = [session.picture.value, stage.view.value, selection.arc.value];
  const reach = REACH / k;
  const handle = selection.handles.value.find((it) => distance(it.at, point) <= reach);
  if (chosen && handle) return { arc: chosen, handle };
  const state = picture?.stateAt(point, Math.max(reach, 14));
  if (state) {
    const badge = badgeOf(state);
    const isBadge = state.beyond > 0 && distance(badge.at, point) <= badge.radius;
    if (isBadge || distance(state.at, point) <= Math.max(state.radius, reach))
      return { state, isBadge };
  }
  const onChosen = chosen && picture?.arcAt(point, reach, [chosen]);
  const found =
    onChosen ?? (picture?.isHeavy && k < GRASPABLE ? undefined : picture?.arcAt(point, reach));
  if (!found?.isLabel) return found;
  return { arc: found.arc, handle: { kind: "label", index: 0, at: found.arc.edge.at } };
}

function isGraspable({ state, arc }: Target, { session, selection, stage }: Graph): boolean {
  const [picture, isNear] = [session.picture.value, stage.view.value.k >= GRASPABLE];
  if (state) return isNear || !picture?.isHeavy || state === selection.state.value;
  return arc === selection.arc.value || (isNear && !picture?.isHeavy && !picture?.scene.camera);
}

/** A transition of the selected state leaves that state selected. */
function selectTarget(target: Target | undefined, { selection }: Graph): void {
  if (!target?.arc) {
    selection.select(target?.state.id);
    return;
  }
  const { source, target: end } = target.arc;
  selection.select(end === selection.state.value ? end.id : source.id, stepOf(target.arc));
  selection.hold(target.handle?.kind === "label" ? undefined : target.handle);
}
