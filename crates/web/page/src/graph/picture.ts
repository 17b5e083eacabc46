// A scene, linked and indexed for painting and pointing.

import { type Quadtree, quadtree } from "d3-quadtree";
import {
  type Box,
  boxOf,
  contains,
  cornersAround,
  curvesOf,
  distance,
  flattened,
  nearestPiece,
  overlaps,
} from "./geometry.ts";
import type { Edge, Label, Patch, Point, Scene, State, Step } from "./protocol.ts";

/** Room for the marks around a state, and for the arrow into the initial one. */
const RIM = 28;

/** With more transitions, a picture is not painted anew for each frame. */
const LIGHT = 600;

export interface Arc {
  edge: Edge;
  source: State;
  target: State;
  label: Label;
  box: Box;
}

export class Picture {
  readonly scene: Scene;
  readonly arcs: Arc[];
  readonly bounds: Box;
  readonly isHeavy: boolean;
  private readonly nodes = new Map<number, { state: State; out: Arc[]; into: Arc[] }>();
  private tree?: Quadtree<State>;

  constructor(scene: Scene) {
    this.scene = scene;
    for (const state of scene.states) this.nodes.set(state.id, { state, out: [], into: [] });
    this.arcs = scene.edges.flatMap((edge) => {
      const [source, target] = [scene.states[edge.from], scene.states[edge.to]];
      const label = scene.labels[edge.label];
      if (!source || !target || !label) return [];
      const box = boxOf([...edge.path, edge.tip, ...cornersAround(edge.at, label.size)], 4);
      const arc = { edge, source, target, label, box };
      this.nodes.get(source.id)?.out.push(arc);
      if (source !== target) this.nodes.get(target.id)?.into.push(arc);
      return [arc];
    });
    const inner = boxOf(this.corners());
    // A curve may swing out beyond its bends, though not as far as its controls.
    const swings = this.arcs.filter((arc) => !contains(inner, arc.box));
    const curves = swings.flatMap((arc) => curvesOf(arc.edge.path));
    const rim = curves.flatMap((curve) => flattened(curve, 6));
    this.bounds = boxOf([[inner[0], inner[1]], [inner[2], inner[3]], ...rim]);
    this.isHeavy = this.arcs.length + scene.states.length > LIGHT;
  }

  private *corners(): Iterable<Point> {
    for (const { at, radius } of this.scene.states) {
      yield* cornersAround(at, [2 * (radius + RIM), 2 * (radius + RIM)]);
    }
    for (const { edge, label } of this.arcs) {
      yield* edge.bends;
      yield* cornersAround(edge.at, label.size);
    }
  }

  patched(patch: Patch): Picture {
    const [states, edges] = [[...this.scene.states], [...this.scene.edges]];
    for (const [index, state] of patch.states) states[index] = state;
    for (const [index, edge] of patch.edges) edges[index] = edge;
    return new Picture({ ...this.scene, camera: patch.camera, entry: patch.entry, states, edges });
  }

  state(id: number | undefined): State | undefined {
    return id === undefined ? undefined : this.nodes.get(id)?.state;
  }

  outOf(id: number): Arc[] {
    return this.nodes.get(id)?.out ?? [];
  }

  /** Without its loops. */
  into(id: number): Arc[] {
    return this.nodes.get(id)?.into ?? [];
  }

  around(id: number): Arc[] {
    return [...this.outOf(id), ...this.into(id)];
  }

  arc(step: Step | undefined): Arc | undefined {
    const isIt = (arc: Arc) => arc.target.id === step?.to && arc.label.texts.includes(step.label);
    return step && this.outOf(step.from).find(isIt);
  }

  /** The state whose rim is within `slack` of a point. */
  stateAt(point: Point, slack: number): State | undefined {
    this.tree ??= quadtree(
      this.scene.states,
      (state) => state.at[0],
      (state) => state.at[1],
    );
    const state = this.tree.find(...point);
    return state && distance(state.at, point) <= state.radius + slack ? state : undefined;
  }

  /** The transition whose label is at a point, or else the nearest within `slack` of it. */
  arcAt(
    point: Point,
    slack: number,
    among = this.arcs,
  ): { arc: Arc; isLabel: boolean } | undefined {
    const near = boxOf([point], slack);
    let [nearest, least]: [Arc | undefined, number] = [undefined, slack];
    for (const arc of among) {
      if (!overlaps(arc.box, near)) continue;
      const label = boxOf(cornersAround(arc.edge.at, arc.label.size));
      if (contains(label, boxOf([point]))) return { arc, isLabel: true };
      for (const curve of curvesOf(arc.edge.path)) {
        if (!overlaps(boxOf(curve), near)) continue;
        const { gap } = nearestPiece(flattened(curve), point);
        if (gap < least) [nearest, least] = [arc, gap];
      }
    }
    return nearest && { arc: nearest, isLabel: false };
  }
}

/** The first of its transitions, unless one is named. */
export function stepOf(arc: Arc, label = arc.label.texts[0] ?? ""): Step {
  return { from: arc.source.id, label, to: arc.target.id };
}

export function isSameStep(a: Step, b: Step | undefined): boolean {
  return a.from === b?.from && a.to === b.to && a.label === b.label;
}

/** It also holds these transitions, with their labels and their ends. */
export function boxOfStates(states: State[], arcs: Arc[] = []): Box {
  const points = states.map((state) => state.at);
  for (const { source, target, box } of arcs) {
    points.push(source.at, target.at, [box[0], box[1]], [box[2], box[3]]);
  }
  return boxOf(points, 2 * RIM);
}
