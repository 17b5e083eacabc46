// A picture on a canvas. What is too small to see is left out.

import type { ZoomTransform } from "d3-zoom";
import { Brush, LEGIBLE } from "./brush.ts";
import { type Box, boxOf, overlaps } from "./geometry.ts";
import type { Palette } from "./palette.ts";
import type { Arc, Picture } from "./picture.ts";
import type { Point, State } from "./protocol.ts";

type Context = CanvasRenderingContext2D;

/** All that a painting of the graph depends on, but for the view. */
export interface Content {
  picture: Picture;
  palette: Palette;
  /** Each with its colour. The rest then fades. */
  lit: Map<State | Arc, string>;
  /** It is being moved, and is left to the overlay, with its edges. */
  lifted?: State | Arc;
}

const FADED = 0.45;
/** How many things are painted between two chances to pause. */
const RUN = 64;

export function sizeOf({ canvas }: Context): Point {
  return [canvas.width / devicePixelRatio, canvas.height / devicePixelRatio];
}

export function seenBox(size: Point, view: ZoomTransform): Box {
  return [...view.invert([0, 0]), ...view.invert(size)];
}

/** Clears the canvas, and sets it to the picture's coordinates. */
export function enter(context: Context, { k, x, y }: ZoomTransform, palette: Palette): void {
  const ratio = devicePixelRatio;
  context.resetTransform();
  context.fillStyle = palette.paper;
  context.fillRect(0, 0, context.canvas.width, context.canvas.height);
  context.setTransform(k * ratio, 0, 0, k * ratio, x * ratio, y * ratio);
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
}

/** It pauses often, so that a large picture can be spread over many frames. */
export function* paint(context: Context, content: Content, view: ZoomTransform): Generator<void> {
  const { picture, palette, lit, lifted } = content;
  const brush = new Brush(context, palette, view.k);
  const seen = seenBox(sizeOf(context), view);
  const isDown = (arc: Arc) => arc !== lifted && arc.source !== lifted && arc.target !== lifted;
  const arcs = picture.arcs.filter((arc) => overlaps(arc.box, seen) && isDown(arc));
  const isSeen = (state: State) => overlaps(boxOf([state.at], 3 * state.radius), seen);
  const states = picture.scene.states.filter((state) => state !== lifted && isSeen(state));
  // Thousands of edges are a haze, in which the denser parts should still show.
  const haze = Math.max(0.25, Math.min(1, 22 / Math.sqrt(arcs.length)));
  type Draw<It> = (it: It, colour?: string) => void;
  function* each<It extends State | Arc>(all: It[], draw: Draw<It>, strength = 1) {
    let count = 0;
    for (const isLit of [false, true]) {
      context.globalAlpha = isLit ? 1 : strength * (lit.size === 0 ? 1 : FADED);
      for (const it of all) {
        if (lit.has(it) !== isLit) continue;
        draw(it, lit.get(it));
        if (++count % RUN === 0) yield;
      }
    }
  }
  const bold = lit.size > 500 ? 0.9 : 2;
  const edge: Draw<Arc> = (arc, colour) =>
    brush.edge(arc.edge, arc.label, colour, colour ? bold : 0.8 * Math.sqrt(haze));
  yield* each(arcs, edge, haze);
  const labelled = view.k < LEGIBLE ? [] : arcs.filter((arc) => overlaps(labelBox(arc), seen));
  yield* each(labelled, (arc, colour) => brush.label(arc.edge.at, arc.label, colour));
  if (picture.scene.entry && lifted !== picture.state(0)) brush.entry(picture.scene.entry);
  yield* each(states, (state, colour) => brush.state(state, state.at, colour));
}

function labelBox({ edge, label }: Arc): Box {
  return boxOf([edge.at], Math.max(...label.size) / 2);
}
