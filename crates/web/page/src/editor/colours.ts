// Colours: the editor's own for comments and literals, and the language server's for each word.

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { type Extension, RangeSetBuilder, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, ViewPlugin } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { effect } from "@preact/signals";
import type { SemanticTokens } from "vscode-languageserver-types";
import { decorationLayer } from "./decorations.ts";
import { askAbout, colourEpoch, legend } from "./language-server.ts";
import { offsetOf, positionOf } from "./positions.ts";
import "./colours.css";

/** So many characters on each side of what is in sight are coloured too. */
const MARGIN = 30_000;
const DELAY_MS = 60;

const layer = decorationLayer();
const ownColours = HighlightStyle.define(
  (["comment", "string", "number", "keyword", "meta"] as const).map((name) => ({
    tag: tags[name],
    class: `token-${name}`,
  })),
);

/** A token is five numbers: lines and columns on from the last, length, class and modifiers. */
function decorationsOf(text: Text, data: number[], classes: string[]): DecorationSet {
  const marks = classes.map((name) => Decoration.mark({ class: `token-${name}` }));
  const builder = new RangeSetBuilder<Decoration>();
  let [line, character] = [0, 0];
  for (let at = 0; at < data.length; at += 5) {
    const [lines = 0, columns = 0, length = 0, kind = 0] = data.slice(at, at + 4);
    [line, character] = [line + lines, lines ? columns : character + columns];
    const [from, mark] = [offsetOf(text, { line, character }), marks[kind]];
    if (mark) builder.add(from, Math.min(from + length, text.length), mark);
  }
  return builder.finish();
}

export function colours(path: string): Extension {
  const asking = ViewPlugin.define((view) => {
    let covered = { from: 0, to: 0 };
    let timer = 0;
    const ask = async () => {
      const { doc } = view.state;
      const { from, to } = view.viewport;
      covered = { from: Math.max(0, from - MARGIN), to: Math.min(doc.length, to + MARGIN) };
      const range = { start: positionOf(doc, covered.from), end: positionOf(doc, covered.to) };
      const asked = askAbout<SemanticTokens>(path, "semanticTokens/range", { range });
      const tokens = await asked.catch(() => null);
      if (!tokens || doc !== view.state.doc) return;
      layer.show(view, decorationsOf(doc, tokens.data, legend.peek() ?? []));
    };
    const askSoon = (delay: number) => {
      clearTimeout(timer);
      timer = setTimeout(ask, delay);
    };
    const stop = effect(() => {
      if (colourEpoch.value >= 0 && legend.value) askSoon(0);
    });
    return {
      update({ docChanged }) {
        const { from, to } = view.viewport;
        if (docChanged || from < covered.from || to > covered.to) askSoon(DELAY_MS);
      },
      destroy() {
        stop();
        clearTimeout(timer);
      },
    };
  });
  return [syntaxHighlighting(ownColours), layer.extension, asking];
}
