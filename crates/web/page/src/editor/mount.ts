// Makes a CodeMirror view of a document, and keeps the two in step.

import { history } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintGutter } from "@codemirror/lint";
import { highlightSelectionMatches, search } from "@codemirror/search";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  lineNumbers,
} from "@codemirror/view";
import { computed, effect, untracked } from "@preact/signals";
import { isOutside, nameOf } from "../files/paths.ts";
import { awaitedCursor, marks } from "../shell/source.ts";
import { assistance, showDiagnostics } from "./assistance.ts";
import { colours } from "./colours.ts";
import type { Document } from "./document.ts";
import { indentation } from "./indentation.ts";
import { editors, keys, wrapsLines } from "./keys.ts";
import { findings } from "./language-server.ts";
import { languageOf } from "./languages.ts";
import { markLayer, showMarks } from "./marks.ts";
import { difference, offsetOf, offsetOfColumn } from "./positions.ts";
import { lineWrapping } from "./wrapping.ts";

/** A revealed line is kept so many pixels from the edges. */
const SCROLL_MARGIN = 72;

const wrapping = new Compartment();

function extensions(path: string): Extension {
  return [
    // Any other character, a lone carriage return too, must be saved as it was read.
    EditorState.lineSeparator.of("\n"),
    EditorView.clipboardInputFilter.of((text) => text.replace(/\r\n?/g, "\n")),
    EditorState.readOnly.of(isOutside(path)),
    EditorState.allowMultipleSelections.of(true),
    EditorView.clickAddsSelectionRange.of(({ altKey }) => altKey),
    EditorView.contentAttributes.of({
      "aria-label": `Text of ${nameOf(path)}`,
      "data-autofocus": "",
    }),
    [lintGutter(), lineNumbers(), highlightActiveLine(), highlightActiveLineGutter()],
    [drawSelection(), highlightSpecialChars(), highlightSelectionMatches(), bracketMatching()],
    [history(), search({ top: true })],
    [languageOf(path), indentation(path), colours(path), assistance(path), markLayer, keys(path)],
    wrapping.of([]),
  ];
}

function followCursor(view: EditorView, path: string): void {
  const awaited = awaitedCursor.value;
  if (awaited?.file !== path) return;
  const [{ at }, { doc }] = [awaited, view.state];
  const anchor =
    "character" in at ? offsetOf(doc, at) : offsetOfColumn(doc, at.line, at.column ?? 1);
  awaitedCursor.value = undefined;
  view.dispatch({ selection: { anchor } });
  // A hidden tab has no size to scroll in until it has been rendered.
  requestAnimationFrame(() => {
    const { head } = view.state.selection.main;
    const { top, bottom } = view.lineBlockAt(head);
    const { scrollTop, clientHeight } = view.scrollDOM;
    const y = top < scrollTop || bottom > scrollTop + clientHeight ? "center" : "nearest";
    const yMargin = Math.min(SCROLL_MARGIN, clientHeight / 4);
    view.dispatch({ effects: EditorView.scrollIntoView(head, { y, yMargin }) });
  });
}

/** The answer takes it down again. */
export function mount(
  parent: HTMLElement,
  { path, text }: Document,
  onCursor: (state: EditorState) => void,
): () => void {
  let shownText = text.peek();
  const listener = EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
    if (docChanged) {
      shownText = state.doc.toString();
      text.value = shownText;
    }
    if (docChanged || selectionSet) onCursor(state);
  });
  const view = new EditorView({ parent, doc: shownText, extensions: [extensions(path), listener] });
  editors.set(path, view);
  const found = computed(() => findings.value.get(path));
  const stops = [
    effect(() => {
      const fresh = text.value;
      if (fresh !== shownText)
        untracked(() => view.dispatch({ changes: difference(shownText, fresh) }));
    }),
    effect(() => {
      const { diagnostics = [], text: judged = shownText } = found.value ?? {};
      if (judged === shownText) showDiagnostics(view, diagnostics);
    }),
    effect(() =>
      showMarks(
        view,
        marks.value.filter(({ file }) => file === path),
      ),
    ),
    effect(() => {
      const effects = wrapping.reconfigure(wrapsLines.value ? lineWrapping : []);
      view.dispatch({ effects });
    }),
    effect(() => followCursor(view, path)),
  ];
  return () => {
    for (const stop of stops) stop();
    if (editors.get(path) === view) editors.delete(path);
    view.destroy();
  };
}
