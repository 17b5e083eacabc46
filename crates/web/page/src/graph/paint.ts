// States and edges on a canvas, as `karri draw` shows them. What is too small to see is left out.

import type { ZoomTransform } from "d3-zoom";
import { type Box, boxOf, distance, overlaps, plus } from "./geometry.ts";
import type { Palette } from "./palette.ts";
import type { Arc, Picture } from "./picture.ts";
import type { Edge, Label, Point, State } from "./protocol.ts";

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

const FACES = 'Helvetica, Arial, "Liberation Sans", sans-serif';
const [LABEL_SIZE, NAME_SIZE] = [11, 10];
/** The least scales at which there are texts, and arrowheads and dashes. */
const [LEGIBLE, DETAILED] = [0.4, 0.2];
const FADED = 0.35;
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
  const hair = Math.max(0.12, Math.min(0.8, 40 / Math.sqrt(arcs.length)));
  function* each<It extends State | Arc>(all: It[], draw: (it: It, colour?: string) => void) {
    let count = 0;
    for (const isLit of [false, true]) {
      context.globalAlpha = isLit || lit.size === 0 ? 1 : FADED;
      for (const it of all) {
        if (lit.has(it) !== isLit) continue;
        draw(it, lit.get(it));
        if (++count % RUN === 0) yield;
      }
    }
  }
  const bold = lit.size > 500 ? 0.9 : 2;
  yield* each(arcs, (arc, colour) => brush.edge(arc.edge, arc.label, colour, colour ? bold : hair));
  const labelled = view.k < LEGIBLE ? [] : arcs.filter((arc) => overlaps(labelBox(arc), seen));
  yield* each(labelled, (arc, colour) => brush.label(arc.edge.at, arc.label, colour));
  if (picture.scene.entry && lifted !== picture.state(0)) brush.entry(picture.scene.entry);
  yield* each(states, (state, colour) => brush.state(state, state.at, colour));
}

function labelBox({ edge, label }: Arc): Box {
  return boxOf([edge.at], Math.max(...label.size) / 2);
}

/** The button on a state that has transitions still to unfold. */
export function badgeOf({ at, radius }: State): { at: Point; radius: number } {
  return { at: plus(at, [0.85, 0.85], radius), radius: 5.5 };
}

/** A `colour` makes a thing stand out. */
export class Brush {
  constructor(
    private readonly context: Context,
    private readonly palette: Palette,
    private readonly scale: number,
  ) {}

  /** `least` is in pixels. */
  stroke(colour: string, width: number, least: number, isDashed = false): void {
    const { context, scale } = this;
    const hasDashes = isDashed && scale >= DETAILED;
    context.strokeStyle = colour;
    context.lineWidth = Math.max(width, least / scale);
    if (hasDashes) context.setLineDash([4, 3]);
    context.stroke();
    if (hasDashes) context.setLineDash([]);
  }

  fill(colour: string): void {
    this.context.fillStyle = colour;
    this.context.fill();
  }

  circle([x, y]: Point, radius: number): void {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
  }

  line(points: Point[]): void {
    this.context.beginPath();
    for (const [x, y] of points) this.context.lineTo(x, y);
  }

  edge({ path, tip }: Pick<Edge, "path" | "tip">, label: Label, colour?: string, least = 2): void {
    const { context, palette } = this;
    const ink = colour ?? (label.isHidden ? palette.purple : palette.muted);
    this.line(path.slice(0, 1));
    for (let next = 1; next < path.length; next += 3) {
      const [a, b, end] = [path[next], path[next + 1], path[next + 2]];
      if (a && b && end) context.bezierCurveTo(a[0], a[1], b[0], b[1], end[0], end[1]);
    }
    this.stroke(ink, colour ? 2.2 : 1.1, least, label.isHidden);
    this.arrowhead(path.at(-1) ?? tip, tip, ink);
  }

  arrowhead(base: Point, tip: Point, colour: string): void {
    if (this.scale < DETAILED) return;
    const length = distance(base, tip) || 1;
    const across: Point = [(base[1] - tip[1]) / length, (tip[0] - base[0]) / length];
    this.line([tip, plus(base, across, 3.2), plus(base, across, -3.2)]);
    this.fill(colour);
  }

  label([x, y]: Point, { lines, size, isHidden }: Label, colour?: string): void {
    if (this.scale < LEGIBLE) return;
    const { context, palette } = this;
    const [width, height] = size;
    context.fillStyle = palette.paper;
    const alpha = context.globalAlpha;
    context.globalAlpha = colour ? 1 : 0.75;
    context.fillRect(x - width / 2, y - height / 2, width, height);
    context.globalAlpha = alpha;
    context.font = `${isHidden ? "italic " : ""}${LABEL_SIZE}px ${FACES}`;
    context.fillStyle = colour ?? (isHidden ? palette.purple : palette.ink);
    lines.forEach((line, row) => {
      context.fillText(line, x, y + height * ((row + 0.5) / lines.length - 0.5), width);
    });
  }

  state(state: State, at: Point, colour?: string): void {
    const { context, palette, scale } = this;
    const [fill, ring] = this.coloursOf(state);
    const isSpecial = state.id === 0 || !["plain", "unexplored"].includes(state.kind);
    const radius = Math.max(state.radius, (isSpecial ? 4 : colour ? 2.5 : 1.1) / scale);
    if (state.radius * scale < 2.5) {
      this.circle(at, radius);
      this.fill(colour && !isSpecial ? colour : ring);
      return;
    }
    if (state.kind === "faulty") {
      const corners: Point[] = [
        [0, -1],
        [1, 0],
        [0, 1],
        [-1, 0],
      ];
      this.line(corners.map((corner) => plus(at, corner, 1.2 * radius)));
      context.closePath();
    } else this.circle(at, radius);
    // Edges must not show through a faded state.
    const alpha = context.globalAlpha;
    context.globalAlpha = 1;
    this.fill(alpha < 1 && !isSpecial ? palette.paper : fill);
    context.globalAlpha = isSpecial ? 1 : alpha;
    this.stroke(colour ?? ring, colour || state.id === 0 ? 2 : 1.1, 0.8, state.beyond > 0);
    if (state.kind === "terminated") {
      this.circle(at, radius - 2.5);
      this.stroke(ring, 1, 0.5);
    }
    if (scale >= LEGIBLE) {
      context.font = `${NAME_SIZE}px ${FACES}`;
      context.fillStyle = state.kind === "deadlock" ? palette.paper : palette.ink;
      context.fillText(state.name, at[0], at[1] + 0.5, 2 * radius);
      if (state.beyond > 0) this.badge(badgeOf({ ...state, at }));
    }
    context.globalAlpha = alpha;
  }

  private coloursOf({ id, kind, beyond }: State): [fill: string, ring: string] {
    const { palette } = this;
    if (kind === "deadlock") return [palette.bad, palette.bad];
    if (kind === "terminated") return [palette.goodSoft, palette.good];
    if (kind === "faulty") return [palette.warnSoft, palette.warn];
    if (id === 0) return [palette.accentSoft, palette.accent];
    return [palette.paper, beyond > 0 ? palette.muted : palette.ink];
  }

  entry([start, tip]: [Point, Point]): void {
    const base = plus(tip, plus(start, tip, -1), 8 / distance(start, tip));
    this.line([start, base]);
    this.stroke(this.palette.accent, 2, 0);
    this.arrowhead(base, tip, this.palette.accent);
  }

  private badge({ at, radius }: { at: Point; radius: number }): void {
    this.circle(at, radius);
    this.fill(this.palette.accent);
    for (const arm of [
      [3, 0],
      [0, 3],
    ] satisfies Point[]) {
      this.line([plus(at, arm), plus(at, arm, -1)]);
      this.stroke(this.palette.paper, 1.3, 0.5);
    }
  }
}
