// The points by which a transition is bent, and the edits that moving them makes.

import { curvesOf, distance, flattened, nearestPiece } from "./geometry.ts";
import { type Arc, stepOf } from "./picture.ts";
import type { Edit, Point } from "./protocol.ts";

export interface Handle {
  /** A `new` one becomes a bend when it is moved. */
  kind: "bend" | "new" | "label";
  /** Its place among the bends. */
  index: number;
  at: Point;
}

/** The line of a transition, and the piece of it on which each bend lies. */
function course({ edge }: Arc): { line: Point[]; stops: number[] } {
  const line = [...curvesOf(edge.path).flatMap((curve) => flattened(curve)), edge.tip];
  return { line, stops: edge.bends.map((bend) => nearestPiece(line, bend).piece) };
}

/** The bends, then the places for new ones, then the label. A loop has just one bend. */
export function handlesOf(arc: Arc): Handle[] {
  const handles = arc.edge.bends.map((at, index): Handle => ({ kind: "bend", index, at }));
  const { line, stops } = course(arc);
  const ends = arc.source === arc.target ? [] : [...stops, line.length - 2];
  ends.forEach((end, index) => {
    const at = line[Math.round(((stops[index - 1] ?? 0) + end) / 2)];
    const isCrowded = (it: Point) => handles.some((handle) => distance(handle.at, it) < 16);
    if (at && !isCrowded(at)) handles.push({ kind: "new", index, at });
  });
  return [...handles, { kind: "label", index: 0, at: arc.edge.at }];
}

/** For a pull anywhere on the line. */
export function handleAt(arc: Arc, at: Point): Handle {
  if (arc.source === arc.target) return { kind: "bend", index: 0, at: arc.edge.bends[0] ?? at };
  const { line, stops } = course(arc);
  const { piece } = nearestPiece(line, at);
  return { kind: "new", index: stops.filter((stop) => stop < piece).length, at };
}

export function pulled(arc: Arc, { kind, index }: Handle, to: Point): Edit {
  if (kind === "label") return { do: "label", step: stepOf(arc), to };
  const bends = arc.edge.bends.toSpliced(index, kind === "bend" ? 1 : 0, to);
  return { do: "bend", step: stepOf(arc), bends };
}

/** Without that bend, or without any if the handle is not one. */
export function straightened(arc: Arc, handle?: Handle): Edit {
  const bends = handle?.kind === "bend" ? arc.edge.bends.toSpliced(handle.index, 1) : [];
  return { do: "bend", step: stepOf(arc), bends };
}
