// What is painted over the picture in each frame: the selection, and sketches of edits in the making.

import type { ZoomTransform } from "d3-zoom";
import { Brush } from "./brush.ts";
import { plus, projection } from "./geometry.ts";
import type { Content } from "./paint.ts";
import { inkOf } from "./palette.ts";
import type { Arc } from "./picture.ts";
import type { Camera, Edge, Edit, Point, State } from "./protocol.ts";
import type { Selection } from "./selection.ts";

/** The most edges that are painted for one state, and for a frame of a turn. */
const [MOST_AROUND, MOST_TURNED] = [200, 2500];

export function paintOverlay(
  context: CanvasRenderingContext2D,
  { picture, palette, lit }: Content,
  { k }: ZoomTransform,
  { selection, hovered, sketch }: { selection: Selection; hovered?: State | Arc; sketch?: Edit },
): void {
  const brush = new Brush(context, palette, k);
  const [state, chosen] = [selection.state.peek(), selection.arc.peek()];
  const move = sketch?.do === "move" ? sketch : undefined;
  const placeOf = (it: State) => (it.id === move?.state ? move.to : it.at);
  // Not a ring, which means termination.
  const halo = (it: State, strength: number) => {
    context.globalAlpha = strength;
    brush.circle(placeOf(it), Math.max(it.radius + 7, 11 / k));
    brush.fill(palette.accent);
    context.globalAlpha = 1;
    brush.state(it, placeOf(it), lit.get(it) ?? palette.accent);
  };
  /** They go over all the edges. */
  const labels: (() => void)[] = [];
  const stress = (arc: Arc, colour: string) => {
    const edge = move ? stretched(arc, placeOf) : arc.edge;
    const isSketched = arc === chosen && sketch !== undefined;
    if (isSketched && sketch.do === "bend") {
      brush.line([arc.source.at, ...sketch.bends, arc.target.at]);
      brush.stroke(colour, 0, 1.5, true);
    } else brush.edge(edge, arc.label, colour, 1.5);
    for (const end of [arc.source, arc.target]) brush.state(end, placeOf(end), lit.get(end));
    const at = isSketched && sketch.do === "label" ? sketch.to : edge.at;
    const isSingledOut = arc === chosen || arc === hovered;
    labels.push(() => brush[isSingledOut ? "callout" : "label"](at, arc.label, colour));
  };

  const around = state && !chosen ? picture.around(state.id).slice(0, MOST_AROUND) : [];
  // Where a trace passes, the state's other transitions stay faded.
  if (move || !around.some((arc) => lit.has(arc))) {
    for (const arc of around) {
      const leaves = arc.source === state && !arc.label.colours;
      stress(arc, lit.get(arc) ?? (leaves ? palette.accent : inkOf(arc.label, palette)));
    }
  }
  if (hovered && !sketch) {
    if ("edge" in hovered) stress(hovered, lit.get(hovered) ?? palette.accent);
    else halo(hovered, 0.15);
  }
  if (chosen) stress(chosen, palette.accent);
  for (const paint of labels) paint();
  if (state) halo(state, 0.35);
  if (sketch?.do === "bend") {
    for (const bend of sketch.bends) knob(bend, 4.5, palette.accent);
  } else if (!sketch) {
    for (const handle of selection.handles.peek()) {
      const isHeld = handle === selection.handle.peek();
      if (handle.kind === "label" && !isHeld) continue;
      const at =
        handle.kind === "label" ? plus(handle.at, chosen?.label.size ?? [0, 0], 0.5) : handle.at;
      knob(at, isHeld ? 5.5 : 4, handle.kind === "new" ? palette.paper : palette.accent);
    }
  }

  function knob(at: Point, pixels: number, fill: string) {
    brush.circle(at, pixels / k);
    brush.fill(fill);
    brush.stroke(palette.accent, 0, 1.5);
  }
}

/** Each point of an edge follows the nearer of its ends more. */
function stretched({ edge, source, target }: Arc, placeOf: (state: State) => Point): Edge {
  const [first, last] = [
    plus(placeOf(source), source.at, -1),
    plus(placeOf(target), target.at, -1),
  ];
  const shifted = (point: Point, share: number) => plus(plus(point, first, 1 - share), last, share);
  const path = edge.path.map((point, index) => shifted(point, index / (edge.path.length - 1)));
  return { ...edge, path, tip: shifted(edge.tip, 1), at: shifted(edge.at, 0.5) };
}

/** The states, and straight lines between them. Of a large graph, only a sample of the lines. */
export function paintTurning(
  context: CanvasRenderingContext2D,
  { picture, palette, lit }: Content,
  { k }: ZoomTransform,
  camera: Camera,
): void {
  const [brush, project] = [new Brush(context, palette, k), projection(camera)];
  const placeOf = (state: State) => (state.place ? project(state.place) : state.at);
  const stride = Math.ceil(picture.arcs.length / MOST_TURNED);
  picture.arcs.forEach((arc, index) => {
    if (index % stride > 0) return;
    brush.line([placeOf(arc.source), placeOf(arc.target)]);
    const ink = lit.get(arc) ?? inkOf(arc.label, palette);
    brush.stroke(ink, picture.isHeavy ? 0 : 1, 0.6);
  });
  context.fillStyle = palette.ink;
  for (const state of picture.scene.states) {
    const [x, y] = placeOf(state);
    if (picture.isHeavy) context.fillRect(x - 1 / k, y - 1 / k, 2 / k, 2 / k);
    else brush.state(state, [x, y], lit.get(state));
  }
}
