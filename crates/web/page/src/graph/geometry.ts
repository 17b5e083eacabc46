// Boxes, points on curves, and the projection that stands in for karri's while the view turns.

import type { Camera, Point } from "./protocol.ts";

export type Box = [left: number, top: number, right: number, bottom: number];
export type Curve = [Point, Point, Point, Point];

export function boxOf(points: Iterable<Point>, margin = 0): Box {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const point of points) {
    left = Math.min(left, point[0]);
    top = Math.min(top, point[1]);
    right = Math.max(right, point[0]);
    bottom = Math.max(bottom, point[1]);
  }
  return [left - margin, top - margin, right + margin, bottom + margin];
}

export function overlaps(a: Box, b: Box): boolean {
  return a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];
}

export function contains(outer: Box, inner: Box): boolean {
  return (
    outer[0] <= inner[0] && outer[1] <= inner[1] && outer[2] >= inner[2] && outer[3] >= inner[3]
  );
}

/** The corners of a box of some size around a point. */
export function cornersAround([x, y]: Point, [width, height]: Point): [Point, Point] {
  return [
    [x - width / 2, y - height / 2],
    [x + width / 2, y + height / 2],
  ];
}

export function plus(point: Point, shift: Point, times = 1): Point {
  return [point[0] + shift[0] * times, point[1] + shift[1] * times];
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}

export function curvesOf(path: Point[]): Curve[] {
  const curves: Curve[] = [];
  for (let start = 0; start + 3 < path.length; start += 3) {
    curves.push(path.slice(start, start + 4) as Curve);
  }
  return curves;
}

/** Points along a curve, with both of its ends. */
export function flattened([a, b, c, d]: Curve, pieces = 24): Point[] {
  return Array.from({ length: pieces + 1 }, (_, piece) => {
    const [t, s] = [piece / pieces, 1 - piece / pieces];
    const along = (axis: 0 | 1) =>
      s * s * (s * a[axis] + 3 * t * b[axis]) + t * t * (3 * s * c[axis] + t * d[axis]);
    return [along(0), along(1)];
  });
}

/** How far a point is from a line of many pieces, and which piece is nearest. */
export function nearestPiece(line: Point[], point: Point): { gap: number; piece: number } {
  let nearest = { gap: Infinity, piece: 0 };
  line.reduce((start, end, index) => {
    const [run, offset] = [plus(end, start, -1), plus(point, start, -1)];
    const share = (offset[0] * run[0] + offset[1] * run[1]) / (run[0] ** 2 + run[1] ** 2 || 1);
    const gap = distance(point, plus(start, run, Math.max(0, Math.min(1, share))));
    if (gap < nearest.gap) nearest = { gap, piece: index - 1 };
    return end;
  });
  return nearest;
}

/** As `Camera::project` of the crate `arrange`. */
export function projection({ yaw, pitch }: Camera): (place: [number, number, number]) => Point {
  const [across, down] = [(yaw * Math.PI) / 180, (pitch * Math.PI) / 180];
  const [cosYaw, sinYaw] = [Math.cos(across), Math.sin(across)];
  const [cosPitch, sinPitch] = [Math.cos(down), Math.sin(down)];
  return ([x, y, z]) => [
    x * cosYaw + z * sinYaw,
    y * cosPitch - (z * cosYaw - x * sinYaw) * sinPitch,
  ];
}
