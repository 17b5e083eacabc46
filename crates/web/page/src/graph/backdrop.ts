// Keeps a large picture as a bitmap, so that a frame costs one copy however many edges there are.
//
// A new bitmap is painted a few milliseconds at a time, while the last one is shown moved and
// scaled. The last that held the whole picture fills in around it.

import type { ZoomTransform } from "d3-zoom";
import { type Box, contains } from "./geometry.ts";
import { type Content, enter, paint, seenBox, sizeOf } from "./paint.ts";

/** In pixels, on each side of the view. */
const MARGIN = 320;
const SLICE_MS = 7;
/** While the view moves, painting gets less of each frame. */
const HURRIED_SLICE_MS = 3;
/** A view that has been still for so long is worth a fresh start. */
const REST_MS = 90;

interface Sheet {
  context: CanvasRenderingContext2D;
  content: Content;
  box: Box;
  scale: number;
}

export class Backdrop {
  private overview?: Sheet;
  private latest?: Sheet;
  private job?: { sheet: Sheet; steps: Iterator<void> };
  private spare?: CanvasRenderingContext2D;
  private last = { view: "", since: 0 };

  /** For a picture that has nothing in common with the last. */
  forget(): void {
    this.overview = this.latest = this.job = undefined;
  }

  /** Whether what it showed is final. If not, it wants another frame. */
  show(context: CanvasRenderingContext2D, content: Content, view: ZoomTransform): boolean {
    const [seen, now] = [seenBox(sizeOf(context), view), performance.now()];
    if (this.last.view !== `${view}`) this.last = { view: `${view}`, since: now };
    const isAtRest = now - this.last.since > REST_MS;
    const serves = (sheet?: Sheet) =>
      sheet?.content === content && sheet.scale === view.k && covers(sheet, seen);
    if (!serves(this.latest)) {
      const isStale = this.job?.sheet.content !== content || (isAtRest && !serves(this.job.sheet));
      if (isStale) this.start(context, content, view);
      this.work(isAtRest ? SLICE_MS : HURRIED_SLICE_MS);
    }
    const front = this.latest ?? this.job?.sheet;
    if (this.overview && !(front && covers(front, seen))) copy(this.overview, context, view);
    if (front) copy(front, context, view);
    return serves(this.latest);
  }

  private start({ canvas }: CanvasRenderingContext2D, content: Content, view: ZoomTransform): void {
    const options: CanvasRenderingContext2DSettings = { alpha: false, willReadFrequently: true };
    const context =
      this.job?.sheet.context ??
      this.spare ??
      document.createElement("canvas").getContext("2d", options);
    if (!context) return;
    this.spare = undefined;
    const margin = Math.round(MARGIN * devicePixelRatio);
    context.canvas.width = canvas.width + 2 * margin;
    context.canvas.height = canvas.height + 2 * margin;
    const shift = margin / devicePixelRatio / view.k;
    const wider = view.translate(shift, shift);
    enter(context, wider, content.palette);
    const sheet = { context, content, box: seenBox(sizeOf(context), wider), scale: view.k };
    this.job = { sheet, steps: paint(context, content, wider) };
  }

  private work(slice: number): void {
    for (const end = performance.now() + slice; this.job && performance.now() < end; ) {
      const { sheet, steps } = this.job;
      const { done } = steps.next();
      // A canvas puts off its work until it is read, and the clock must see that work.
      sheet.context.getImageData(0, 0, 1, 1);
      if (!done) continue;
      const old = this.latest;
      [this.latest, this.job] = [sheet, undefined];
      if (contains(sheet.box, sheet.content.picture.bounds)) this.overview = sheet;
      if (old !== this.overview) this.spare = old?.context;
    }
  }
}

function covers({ box, content }: Sheet, seen: Box): boolean {
  return contains(box, seen) || contains(box, content.picture.bounds);
}

function copy(sheet: Sheet, context: CanvasRenderingContext2D, view: ZoomTransform): void {
  const { canvas } = sheet.context;
  const [x, y] = view.apply([sheet.box[0], sheet.box[1]]);
  const growth = view.k / sheet.scale;
  context.save();
  context.resetTransform();
  context.imageSmoothingEnabled = growth < 1;
  const [left, top] = [Math.round(x * devicePixelRatio), Math.round(y * devicePixelRatio)];
  context.drawImage(canvas, left, top, canvas.width * growth, canvas.height * growth);
  context.restore();
}
