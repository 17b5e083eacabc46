// The edits that the language server makes: formatting and renaming. They are left unsaved.

import { ChangeSet, Text } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import type { TextEdit, WorkspaceEdit } from "vscode-languageserver-types";
import { openBehind } from "../files/open.ts";
import { isOutside } from "../files/paths.ts";
import { askText } from "../widgets/dialogs.tsx";
import { toast } from "../widgets/toasts.tsx";
import { documentOf } from "./documents.ts";
import { askAbout, pathOf } from "./language-server.ts";
import { atCursor } from "./navigation.ts";
import { changesOf } from "./positions.ts";

export async function format(path: string, view: EditorView): Promise<void> {
  const { doc } = view.state;
  const options = { tabSize: 3, insertSpaces: true };
  const edits = await askAbout<TextEdit[]>(path, "formatting", { options });
  if (doc !== view.state.doc) return;
  if (edits?.length) view.dispatch({ changes: changesOf(doc, edits) });
  else
    toast(
      edits
        ? "It is already formatted."
        : "Only LNT, LOTOS and MCL with no syntax error can be formatted.",
    );
}

export async function renameSymbol(path: string, view: EditorView): Promise<void> {
  const word = view.state.wordAt(view.state.selection.main.head);
  if (!word) return toast("There is no name at the cursor.");
  const value = view.state.sliceDoc(word.from, word.to);
  const use = (newName: string) => renameTo(path, view, newName);
  await askText({ title: `Rename ${value}`, label: "New name", value, action: "Rename", use });
}

/** In every file or in none. */
async function renameTo(path: string, view: EditorView, newName: string): Promise<void> {
  const edit = await askAbout<WorkspaceEdit>(path, "rename", { ...atCursor(view), newName });
  const files = Object.entries(edit?.changes ?? {}).map(([uri, edits]) => ({
    file: pathOf(uri),
    edits,
  }));
  if (files.length === 0) throw new Error("there is no name at the cursor");
  const outside = files.find(({ file }) => isOutside(file));
  if (outside) throw new Error(`it is also in ${outside.file}, which is outside this folder`);
  for (const { file } of files) {
    openBehind(file);
    const document = documentOf(file);
    if (!document.isLoaded.peek()) await document.refresh();
    if (!document.isLoaded.peek()) throw document.refusal.peek();
  }
  for (const { file, edits } of files) {
    const { text } = documentOf(file);
    const old = Text.of(text.peek().split("\n"));
    const changes = ChangeSet.of(changesOf(old, edits), old.length, "\n");
    if (file === path) view.dispatch({ changes });
    else text.value = changes.apply(old).toString();
  }
  if (files.length > 1)
    toast(`Renamed in ${files.length} files, which are open and not yet saved.`);
}
