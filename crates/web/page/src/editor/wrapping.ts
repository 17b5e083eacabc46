// Long lines wrap, and go on a little to the right of where they began.

import { type Extension, RangeSetBuilder } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

/** In characters. A deeper one would leave a narrow editor no room. */
const DEEPEST = 24;
const HANG = 2;

function hangingLines({ state: { doc }, viewport }: EditorView): DecorationSet {
  const lines = new RangeSetBuilder<Decoration>();
  for (let at = viewport.from; at <= viewport.to; ) {
    const { from, to, text } = doc.lineAt(at);
    const depth = Math.min(DEEPEST, /^ */.exec(text)?.[0].length ?? 0) + HANG;
    const attributes = { style: `--hang: ${depth}ch` };
    // Tab stops count from the edge of the box, which a hang moves.
    if (!text.includes("\t")) lines.add(from, from, Decoration.line({ attributes }));
    at = to + 1;
  }
  return lines.finish();
}

export const lineWrapping: Extension = [
  EditorView.lineWrapping,
  EditorView.decorations.of(hangingLines),
];
