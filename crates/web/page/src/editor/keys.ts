// The editor's own commands, for the palette and the keyboard.

import {
  acceptCompletion,
  moveCompletionSelection,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, historyKeymap, indentLess, indentMore } from "@codemirror/commands";
import { nextDiagnostic } from "@codemirror/lint";
import { gotoLine, openSearchPanel, searchKeymap } from "@codemirror/search";
import { type Extension, Prec } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { signal } from "@preact/signals";
import { addCommands, describeKeys, isPressed, spelled } from "../shell/commands.ts";
import { recall, remember } from "../shell/memory.ts";
import { reveal } from "../shell/source.ts";
import { currentFile, focusGroup, main } from "../shell/views.ts";
import type { MenuItem } from "../widgets/Menu.tsx";
import { attempt, toast } from "../widgets/toasts.tsx";
import { describe } from "./assistance.ts";
import { findUses, goToDefinition, goToSymbol } from "./navigation.ts";
import { format, renameSymbol } from "./rewriting.ts";

type Act = (path: string, view: EditorView) => unknown;

/** By path. */
export const editors = new Map<string, EditorView>();
export const wrapsLines = signal(recall<boolean>("wraps") ?? true);

function toggleWrapping(): void {
  wrapsLines.value = !wrapsLines.value;
  remember("wraps", wrapsLines.value);
}

async function describeName(path: string, view: EditorView): Promise<void> {
  const found = await describe(path, view, view.state.selection.main.head);
  toast(found?.paragraphs.join("\n") ?? "There is no name at the cursor.");
}

function goToProblem(_: string, view: EditorView): void {
  focusGroup(main);
  nextDiagnostic(view);
}

const ACTS: [string, string, Act][] = [
  ["Find and replace", "Mod-f", (_, view) => openSearchPanel(view)],
  ["Go to a line", "Alt-l", (_, view) => gotoLine(view)],
  ["Go to the next problem", "F8", goToProblem],
  ["Go to the definition", "F12", goToDefinition],
  ["Go to a definition in this file", "Mod-Shift-o", goToSymbol],
  ["Find the uses of the name", "Shift-F12", findUses],
  ["Describe the name", "Alt-i", describeName],
  ["Rename the name", "F2", renameSymbol],
  ["Format the text", "Alt-Shift-f", format],
  ["Wrap long lines, or stop", "Alt-z", toggleWrapping],
];

function commandsOf(path: string) {
  const view = editors.get(path);
  if (!view) return [];
  return ACTS.map(([title, keys, act]) => ({
    title,
    keys,
    isLocal: true,
    run: () => act(path, view),
  }));
}

export function editorMenu(path: string): MenuItem[] {
  return commandsOf(path).map(({ title, keys, run }) => ({ title, hint: spelled(keys), run }));
}

addCommands(() => commandsOf(currentFile.value ?? ""));
describeKeys("Editor", [
  ...ACTS.map(([title, keys]): [string, string] => [spelled(keys), title]),
  ["Ctrl+Space, then Tab", "Complete"],
  [spelled("Mod-/"), "Comment out, or back in"],
  ["Tab, Shift+Tab", "Indent and outdent, once you have typed, moved or clicked"],
  ["Escape, then Tab", "Leave the editor"],
]);

/** With the first on offer, unless the user has chosen another. */
function complete(view: EditorView): boolean {
  if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}

/** Tab indents for one who is writing, and lets one through who is only passing. */
function tabKey(): Extension {
  let isWriting = false;
  const stop = () => {
    isWriting = false;
  };
  const ifWriting = (command: (view: EditorView) => boolean) => (view: EditorView) =>
    isWriting && (complete(view) || command(view));
  return [
    keymap.of([{ key: "Tab", run: ifWriting(indentMore), shift: ifWriting(indentLess) }]),
    EditorView.domEventObservers({
      blur: stop,
      mouseup: () => {
        isWriting = true;
      },
      keydown: ({ key, altKey }) => {
        if (key === "Escape") stop();
        else if (!altKey && !["Tab", "Shift", "Control", "Meta"].includes(key)) isWriting = true;
      },
    }),
  ];
}

export function keys(path: string): Extension {
  const handlers = EditorView.domEventHandlers({
    keydown(event) {
      const command = commandsOf(path).find((each) => isPressed(each.keys, event));
      if (command) attempt(command.run);
      if (event.key === "Escape") reveal([]);
      return command !== undefined;
    },
    mousedown(event, view) {
      const anchor = view.posAtCoords(event);
      if (!(event.ctrlKey || event.metaKey) || event.button !== 0 || anchor === null) return false;
      view.dispatch({ selection: { anchor } });
      attempt(() => goToDefinition(path, view));
      return true;
    },
  });
  const usual = [...defaultKeymap, ...searchKeymap, ...historyKeymap];
  return [Prec.high(handlers), tabKey(), keymap.of(usual)];
}
