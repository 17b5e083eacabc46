// What the language server offers in passing: completions, hovers, and the errors in the text.

import {
  autocompletion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { setDiagnostics } from "@codemirror/lint";
import type { Extension } from "@codemirror/state";
import { type EditorView, hoverTooltip } from "@codemirror/view";
import { h, render } from "preact";
import type { CompletionList, Diagnostic, MarkupContent, Range } from "vscode-languageserver-types";
import { Prose } from "../widgets/Prose.tsx";
import { askAbout } from "./language-server.ts";
import { positionOf, spanOf } from "./positions.ts";

const ERROR = 1;
const UNNECESSARY = 1;

export function isError({ severity }: Diagnostic): boolean {
  return severity === ERROR;
}

export function textOf({ message }: Diagnostic): string {
  return typeof message === "string" ? message : (message as MarkupContent).value;
}

function proseOf(text: string): HTMLElement {
  const element = document.createElement("span");
  render(h(Prose, { text }), element);
  return element;
}

export function showDiagnostics(view: EditorView, diagnostics: Diagnostic[]): void {
  const shown = diagnostics.map((each) => ({
    ...spanOf(view.state.doc, each.range),
    severity: isError(each) ? ("error" as const) : ("warning" as const),
    markClass: each.tags?.includes(UNNECESSARY) ? "unused" : undefined,
    message: textOf(each),
    renderMessage: () => proseOf(textOf(each)),
  }));
  view.dispatch(setDiagnostics(view.state, shown));
}

async function completions(path: string, context: CompletionContext) {
  const word = context.matchBefore(/[a-z]\w*/i);
  const isInWord = /\w/.test(context.state.sliceDoc(context.pos, context.pos + 1));
  if ((!word || isInWord) && !context.explicit) return null;
  const position = positionOf(context.state.doc, context.pos);
  const list = await askAbout<CompletionList>(path, "completion", { position }).catch(() => null);
  // After a whole word, the list would only be in the way.
  if (!list || (!context.explicit && list.items.some(({ label }) => label === word?.text)))
    return null;
  const options = list.items.map(({ label, detail }) => ({ label, detail }));
  return { from: word?.from ?? context.pos, options, filter: false, update: narrowed };
}

/** A list that waited for the server at each letter would be in sight, and yet not take Tab. */
function narrowed(list: CompletionResult, from: number, to: number, context: CompletionContext) {
  const word = context.state.sliceDoc(from, to).toLowerCase();
  const options = list.options.filter(({ label }) => label.toLowerCase().startsWith(word));
  const isWhole = options.some(({ label }) => label.length === word.length);
  return options.length > 0 && !isWhole ? { ...list, from, to, options } : null;
}

/** The signature, then paragraphs of notes. */
export async function describe(path: string, view: EditorView, offset: number) {
  const { doc } = view.state;
  const position = positionOf(doc, offset);
  const hover = await askAbout<{ contents: MarkupContent; range: Range }>(path, "hover", {
    position,
  });
  return hover && { ...spanOf(doc, hover.range), paragraphs: hover.contents.value.split("\n\n") };
}

async function tooltip(path: string, view: EditorView, offset: number) {
  const found = await describe(path, view, offset).catch(() => null);
  if (!found) return null;
  const dom = Object.assign(document.createElement("div"), { className: "hover", role: "tooltip" });
  for (const textContent of found.paragraphs) {
    dom.append(Object.assign(document.createElement("p"), { textContent }));
  }
  return { pos: found.from, end: found.to, above: true, create: () => ({ dom }) };
}

export function assistance(path: string): Extension {
  return [
    // With none selected, Enter after a new name is still a new line.
    autocompletion({
      override: [(context) => completions(path, context)],
      icons: false,
      selectOnOpen: false,
      interactionDelay: 0,
    }),
    hoverTooltip((view, offset) => tooltip(path, view, offset), { hideOnChange: true }),
  ];
}
