// The canvas: what part of the picture it shows, and when it is painted.

import { computed, signal } from "@preact/signals";
import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import { scheme } from "../shell/scheme.ts";
import { Backdrop } from "./backdrop.ts";
import { type Box, boxOf, contains, overlaps, plus } from "./geometry.ts";
import { paintOverlay, paintTurning } from "./overlay.ts";
import { type Content, enter, paint, seenBox } from "./paint.ts";
import { paletteOf } from "./palette.ts";
import { type Arc, boxOfStates } from "./picture.ts";
import type { Point, State } from "./protocol.ts";
import type { Search } from "./search.ts";
import type { Selection } from "./selection.ts";
import type { Session } from "./session.ts";

const LARGEST_FIT = 1.5;
/** Below this scale, labels are hard to read. */
const READABLE = 0.7;

export class Stage {
  readonly view = signal(zoomIdentity);
  readonly hovered = signal<State | Arc | undefined>(undefined);
  /** In three dimensions, whether a drag turns the graph or pans it. */
  readonly dragTurns = signal(true);
  readonly zoom = zoom<HTMLCanvasElement, unknown>().scaleExtent([1e-4, 8]).clickDistance(3);
  private readonly session: Session;
  private readonly selection: Selection;
  private readonly search: Search;
  private readonly backdrop = new Backdrop();
  private readonly canvas = signal<HTMLCanvasElement | undefined>(undefined);
  private frame = 0;
  /** A view that nobody has moved since it was fitted stays so. */
  private isFitted = true;
  private isPointing = false;
  private lastSize?: Point;

  private readonly palette = computed(() => {
    return this.canvas.value && paletteOf(this.canvas.value, scheme.value === "dark");
  });
  /** The state or transition that the sketch stands in for. */
  private readonly lifted = computed(() => {
    const [picture, edit] = [this.session.picture.value, this.session.sketch.value];
    if (!edit || edit.do === "turn") return undefined;
    return edit.do === "move" ? picture?.state(edit.state) : picture?.arc(edit.step);
  });
  private readonly content = computed((): Content | undefined => {
    const [picture, palette] = [this.session.picture.value, this.palette.value];
    if (!picture || !palette) return undefined;
    const [matches, trace] = [this.search.matches.value, this.session.trace.value];
    const steps = trace?.steps.flatMap((step) => picture.arc(step) ?? []) ?? [];
    const stops = steps.flatMap((arc) => [arc.source, arc.target]);
    const lit = new Map<State | Arc, string>();
    for (const it of [...steps, ...stops]) lit.set(it, palette.orange);
    for (const it of [...(matches?.states ?? []), ...(matches?.arcs ?? [])])
      lit.set(it, palette.blue);
    // What is lit stands out only among plain transitions.
    const shade = lit.size > 0 ? undefined : palette.shade;
    return { picture, palette: { ...palette, shade }, lit, lifted: this.lifted.value };
  });

  constructor(session: Session, selection: Selection, search: Search) {
    this.session = session;
    this.selection = selection;
    this.search = search;
  }

  /** Gives the way to let go of it. */
  attach(canvas: HTMLCanvasElement): () => void {
    this.canvas.value = canvas;
    this.zoom.on("zoom", ({ transform }: D3ZoomEvent<HTMLCanvasElement, unknown>) => {
      [this.view.value, this.isFitted] = [transform, false];
    });
    select(canvas).call(this.zoom).on("dblclick.zoom", null);
    const observer = new ResizeObserver(() => this.resize());
    observer.observe(canvas);
    const { session, selection } = this;
    const seen = [this.content, this.view, this.hovered, session.sketch, selection.handle];
    const selected = computed(
      () => `${selection.id.value} ${JSON.stringify(selection.step.value)}`,
    );
    const stops = [
      ...[...seen, selected].map((it) => it.subscribe(() => this.requestFrame())),
      session.picture.subscribe(() => {
        this.hovered.value = undefined;
      }),
      selected.subscribe(() => this.isPointing || this.showSelection()),
      session.edition.subscribe((edition) => (edition === 1 || this.isFitted) && this.restart()),
    ];
    return () => {
      for (const stop of stops) stop();
      observer.disconnect();
      cancelAnimationFrame(this.frame);
      this.canvas.value = undefined;
    };
  }

  focus(): void {
    this.canvas.peek()?.focus();
  }

  /** What is selected under the pointer is in sight already. */
  pointing(select: () => void): void {
    this.isPointing = true;
    select();
    this.isPointing = false;
  }

  /** For a picture that was laid out anew. */
  restart(): void {
    this.backdrop.forget();
    this.fit();
  }

  fit(): void {
    const bounds = this.session.picture.peek()?.bounds;
    if (bounds) this.centre(bounds, Math.min(LARGEST_FIT, this.scaleFor(bounds)));
    this.isFitted = true;
  }

  /** Brings a box into sight, and moves the view no more than it must if it is near. */
  show(box: Box): void {
    const [seen, { k }] = [this.seen(), this.view.peek()];
    if (k >= READABLE && contains(seen, box)) return;
    const scale = Math.min(k < READABLE ? 1 : k, this.scaleFor(box));
    if (scale === k && overlaps(seen, box)) this.slideTo(box);
    else this.centre(box, scale);
  }

  private slideTo(box: Box): void {
    const [seen, { k }] = [this.seen(), this.view.peek()];
    const excess = (axis: 0 | 1, far: 2 | 3) =>
      Math.min(0, box[axis] - seen[axis]) + Math.max(0, box[far] - seen[far]);
    this.pan([-excess(0, 2) * k, -excess(1, 3) * k]);
  }

  /** The same for something that may be too large to read whole, in which case `core` is shown. */
  showOr(box: Box, core: Box): void {
    this.show(this.scaleFor(box) >= READABLE ? box : core);
  }

  showSelection(): void {
    const [state, arc] = [this.selection.state.peek(), this.selection.arc.peek()];
    if (arc) this.showOr(boxOfStates([], [arc]), boxOf([arc.edge.at], 80));
    else if (state) this.show(boxOfStates([state]));
  }

  /** At the same scale. */
  keepInSight(point: Point): void {
    this.slideTo(boxOf([point], 40 / this.view.peek().k));
  }

  /** Fits the picture if no state of it is in sight. */
  recover(): void {
    const [seen, states] = [this.seen(), this.session.picture.peek()?.scene.states];
    if (!states?.some((state) => contains(seen, boxOf([state.at])))) this.restart();
  }

  /** In pixels. */
  pan([x, y]: Point): void {
    const [canvas, { k }] = [this.canvas.peek(), this.view.peek()];
    if (canvas) this.zoom.translateBy(select(canvas), x / k, y / k);
  }

  magnify(factor: number): void {
    const canvas = this.canvas.peek();
    if (canvas) this.zoom.scaleBy(select(canvas), factor);
  }

  private size(): Point {
    const canvas = this.canvas.peek();
    return [canvas?.clientWidth || 1, canvas?.clientHeight || 1];
  }

  private seen(): Box {
    return seenBox(this.size(), this.view.peek());
  }

  private scaleFor([left, top, right, bottom]: Box): number {
    const [width, height] = this.size();
    return Math.min(width / (right - left), height / (bottom - top)) * 0.97;
  }

  private centre([left, top, right, bottom]: Box, scale: number): void {
    const [canvas, [width, height]] = [this.canvas.peek(), this.size()];
    const middle = zoomIdentity.translate(width / 2, height / 2).scale(scale);
    const view = middle.translate(-(left + right) / 2, -(top + bottom) / 2);
    if (canvas) this.zoom.transform(select(canvas), view);
  }

  private resize(): void {
    if (!this.canvas.peek()?.clientWidth) return;
    const growth = plus(this.size(), this.lastSize ?? this.size(), -1);
    const state = this.selection.state.peek();
    this.lastSize = this.size();
    if (this.isFitted) this.fit();
    else {
      this.pan(plus([0, 0], growth, 0.5));
      if (state) this.keepInSight(state.at);
    }
    // Now, or the old pixels would be stretched for a frame.
    this.paintFrame();
  }

  private requestFrame(): void {
    this.frame ||= requestAnimationFrame(() => this.paintFrame());
  }

  private paintFrame(): void {
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    const [canvas, content, view] = [this.canvas.peek(), this.content.peek(), this.view.peek()];
    const context = content && canvas?.getContext("2d", { alpha: false });
    if (!canvas?.clientWidth || !context || !content) return;
    const [width = 1, height = 1] = this.size().map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    enter(context, view, content.palette);
    const sketch = this.session.sketch.peek();
    if (sketch?.do === "turn") {
      paintTurning(context, content, view, sketch.camera);
      return;
    }
    let isFinal = true;
    if (content.picture.isHeavy) isFinal = this.backdrop.show(context, content, view);
    else Array.from(paint(context, content, view));
    const [selection, hovered] = [this.selection, this.hovered.peek()];
    paintOverlay(context, content, view, { selection, hovered, sketch });
    canvas.ariaBusy = `${!isFinal}`;
    if (!isFinal) this.requestFrame();
  }
}
