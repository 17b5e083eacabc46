// Lights the places that other views reveal.

import type { Range, Text } from "@codemirror/state";
import { Decoration, type EditorView } from "@codemirror/view";
import type { Place } from "../shell/source.ts";
import { decorationLayer } from "./decorations.ts";
import { offsetOfColumn } from "./positions.ts";

const layer = decorationLayer();
export const markLayer = layer.extension;

/** A place with no end is the word that starts there. */
function spanOfPlace(text: Text, place: Place): { from: number; to: number } {
  const from = offsetOfColumn(text, place.line, place.column ?? 1);
  const { to: lineEnd } = text.lineAt(from);
  if (place.endColumn) {
    return { from, to: offsetOfColumn(text, place.endLine ?? place.line, place.endColumn) };
  }
  const word = place.column ? /^\w*/.exec(text.sliceString(from, lineEnd))?.[0] : "";
  return { from, to: from + (word?.length ?? 0) };
}

export function showMarks(view: EditorView, places: Place[]): void {
  const { doc } = view.state;
  const ranges: Range<Decoration>[] = [];
  const byLine = new Map<number, Place[]>();
  for (const place of places) {
    const { from, to } = spanOfPlace(doc, place);
    const look = place.isFaint ? "lit-span faint" : "lit-span";
    if (from < to) ranges.push(Decoration.mark({ class: look }).range(from, to));
    const start = doc.lineAt(from).from;
    byLine.set(start, [...(byLine.get(start) ?? []), place]);
  }
  for (const [start, here] of byLine) {
    const notes = [...new Set(here.flatMap(({ note }) => note || []))].join(", ");
    const look = here.every(({ isFaint }) => isFaint) ? "faint-line" : "lit-line";
    const attributes = notes ? { "data-note": notes } : undefined;
    ranges.push(Decoration.line({ class: look, attributes }).range(start));
  }
  layer.show(view, Decoration.set(ranges, true));
}
