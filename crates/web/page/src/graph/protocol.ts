// What the page and `karri browse` say to each other. Every request gets one reply, in order.

import type { Quote } from "../simulator/protocol.ts";

export type Point = [x: number, y: number];
export type Style = "layered" | "diamonds" | "diamonds-3d";

/** In degrees. */
export interface Camera {
  yaw: number;
  pitch: number;
}

export interface State {
  /** It lasts as long as the channel. The initial state has 0. */
  id: number;
  /** Its number, or one of the view's own after a star. */
  name: string;
  at: Point;
  radius: number;
  /** Only in three dimensions. */
  place?: [number, number, number];
  kind: "plain" | "unexplored" | "deadlock" | "terminated" | "faulty";
  /** How many of its transitions are not drawn. */
  beyond: number;
  isUnfolded: boolean;
}

/** `from`, `to` and `label` are indices into the scene. */
export interface Edge {
  from: number;
  to: number;
  label: number;
  /** Cubic Béziers: the start, then two controls and an end for each. */
  path: Point[];
  tip: Point;
  /** The centre of the label. */
  at: Point;
  bends: Point[];
}

/** Transitions between the same two states share an edge, and so a label. */
export interface Label {
  texts: string[];
  lines: string[];
  size: Point;
  isHidden: boolean;
  /** Of its action, among diamonds. */
  colours?: [light: string, dark: string];
}

export interface Scene {
  style: Style;
  camera?: Camera;
  /** The start and the tip of the arrow that points at the initial state. */
  entry: [Point, Point] | null;
  states: State[];
  edges: Edge[];
  labels: Label[];
}

/** What changed in the last scene, by index. */
export interface Patch {
  camera?: Camera;
  entry: Scene["entry"];
  states: [number, State][];
  edges: [number, Edge][];
}

export interface Status {
  /** Of the whole graph, if they are known. */
  states: number | null;
  transitions: number | null;
  isWhole: boolean;
  /** False once the graph is known to be too large for that. */
  mayShowAll: boolean;
  canUndo: boolean;
  canRedo: boolean;
  /** Whether a hand has placed anything. */
  isEdited: boolean;
  /** The text of a layout file, unless it is just what opening the model gives. */
  layout?: string;
}

/** A transition, by the ids of its states. */
export interface Step {
  from: number;
  label: string;
  to: number;
}

export interface NamedStep extends Step {
  /** Of the state at its far end. */
  name: string;
}

export interface Trace {
  start: number;
  startName: string;
  steps: NamedStep[];
  isShortest: boolean;
}

export interface Place {
  file: string;
  line: number;
  column: number;
}

export interface Message extends Partial<Place> {
  message: string;
  help?: string;
}

/** A process, and where it acts or waits. */
export interface Actor {
  name: string;
  place: Quote | null;
}

export interface Details {
  id: number;
  units: (Actor & { variables: [string, string][] })[];
  /** The first of its transitions that are not drawn. */
  beyond: NamedStep[];
  fault: Message | null;
}

export type Request =
  | { do: "open"; layout?: string; style?: Style; whole?: boolean; edited?: boolean }
  | { do: "unfold" | "fold" | "around" | "trace" | "deadlock" | "describe"; state: number }
  | { do: "whole" | "undo" | "redo" | "layout" | "ranks" }
  | { do: "take" | "locate"; step: Step }
  | { do: "go"; number: number }
  | { do: "find"; state: number; text: string }
  | { do: "arrange"; style: Style }
  | { do: "export"; path: string; withTrace: boolean }
  | { do: "export-trace"; path: string }
  | Edit;

export type Edit =
  | { do: "move"; state: number; to: Point }
  | { do: "bend"; step: Step; bends: Point[] }
  | { do: "label"; step: Step; to: Point }
  | { do: "turn"; camera: Camera };

export interface Reply {
  errors?: Message[];
  warnings?: Message[];
  scene?: Scene;
  patch?: Patch;
  status?: Status;
  trace?: Trace;
  ranks?: (number | null)[];
  details?: Details;
  actions?: Actor[];
  isWritten?: boolean;
  /** The state that was sought. */
  found?: number;
  /** The files that the model is made of, from its folder. */
  inputs?: string[];
}
