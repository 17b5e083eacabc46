// One state, edge or label on a canvas, as `karri draw` shows it.

import { distance, plus } from "./geometry.ts";
import { inkOf, type Palette } from "./palette.ts";
import type { Edge, Label, Point, State } from "./protocol.ts";

const FACES = 'Helvetica, Arial, "Liberation Sans", sans-serif';
const [LABEL_SIZE, NAME_SIZE] = [11, 10];
/** The least scales at which there are texts, and arrowheads and dashes. */
export const LEGIBLE = 0.4;
const DETAILED = 0.12;

/** The button on a state that has transitions still to unfold. */
export function badgeOf({ at, radius }: State): { at: Point; radius: number } {
  return { at: plus(at, [0.85, 0.85], radius), radius: 5.5 };
}

/** A `colour` makes a thing stand out. */
export class Brush {
  constructor(
    private readonly context: CanvasRenderingContext2D,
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
    const [context, ink] = [this.context, colour ?? inkOf(label, this.palette)];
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
    // Seen from afar it grows, or the direction would be lost.
    const growth = Math.max(1, 0.6 / this.scale);
    const back = plus(tip, plus(base, tip, -1), growth);
    this.line([tip, plus(back, across, 3.2 * growth), plus(back, across, -3.2 * growth)]);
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

  /** A label that can be read at any scale. */
  callout(at: Point, label: Label, colour: string): void {
    const { context, palette, scale } = this;
    const growth = Math.max(1, 1 / scale);
    context.save();
    context.translate(...at);
    context.scale(growth, growth);
    new Brush(context, palette, scale * growth).label([0, 0], label, colour);
    context.restore();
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
    this.stroke(
      isSpecial ? ring : (colour ?? ring),
      colour || state.id === 0 ? 2 : 1.1,
      0.8,
      state.beyond > 0,
    );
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
