// A layer of decorations that is replaced as a whole, and moves with the edits in between.

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

export function decorationLayer() {
  const replace = StateEffect.define<DecorationSet>();
  const extension = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update: (old, { effects, changes }) =>
      effects.find((effect) => effect.is(replace))?.value ?? old.map(changes),
    provide: (field) => EditorView.decorations.from(field),
  });
  const show = (view: EditorView, decorations: DecorationSet) =>
    view.dispatch({ effects: replace.of(decorations) });
  return { extension, show };
}
