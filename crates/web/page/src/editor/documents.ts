// The open documents, which follow the disk. They live outside any view, and so outlast its faults.

import { computed, effect, signal, untracked } from "@preact/signals";
import { nameOf } from "../files/paths.ts";
import { connection } from "../server/connection.ts";
import { tree } from "../server/files.ts";
import { addCommand } from "../shell/commands.ts";
import { currentFile } from "../shell/views.ts";
import { Document } from "./document.ts";
import { saveDocument } from "./saving.tsx";

export const documents = signal<ReadonlyMap<string, Document>>(new Map());

const stamps = computed(() => new Map(tree.value?.entries.map(({ path, stamp }) => [path, stamp])));

/** It changes when the file is written. */
export function stampOf(path: string): string | undefined {
  return stamps.value.get(path);
}

const followers = new Map<string, () => void>();

/** Opens it if need be. */
export function documentOf(path: string): Document {
  const known = documents.peek().get(path);
  if (known) return known;
  const added = new Document(path);
  const stamp = computed(() => connection.value === "open" && stampOf(path));
  const follow = () => {
    if (stamp.value !== false) untracked(() => added.refresh());
  };
  followers.set(path, effect(follow));
  documents.value = new Map(documents.peek()).set(path, added);
  return added;
}

/** With its unsaved text. */
export function dropDocument(path: string): void {
  const rest = new Map(documents.peek());
  rest.get(path)?.close();
  rest.delete(path);
  followers.get(path)?.();
  followers.delete(path);
  documents.value = rest;
}

export function moveDocument(from: string, to: string): void {
  const old = documents.peek().get(from);
  if (old) documentOf(to).takeEdits(old);
  dropDocument(from);
}

export function isDirty(path: string): boolean {
  return documents.value.get(path)?.isDirty.value ?? false;
}

function unsaved(): Document[] {
  return [...documents.value.values()].filter((each) => each.isDirty.value);
}

export function hasUnsaved(): boolean {
  return unsaved().length > 0;
}

/** False if one could not be saved, which the user has been told. */
export async function saveAll(): Promise<boolean> {
  for (const each of unsaved()) if (!(await saveDocument(each))) return false;
  return true;
}

/** It needs no server. */
export function downloadUnsaved(): void {
  for (const { path, text } of unsaved()) {
    const href = URL.createObjectURL(new Blob([text.value]));
    Object.assign(document.createElement("a"), { href, download: nameOf(path) }).click();
  }
}

function keepDrafts(): void {
  for (const each of documents.peek().values()) each.keepDraft();
}

function saveCurrent(): Promise<boolean> | undefined {
  const current = documents.peek().get(currentFile.peek() ?? "");
  return current && saveDocument(current);
}

addCommand({ title: "Save", keys: "Mod-s", run: saveCurrent });
addCommand({ title: "Save all", keys: "Mod-Shift-s", run: saveAll });

addEventListener("pagehide", keepDrafts);
// A draft is found again only at this address, and the next server may have another.
addEventListener("beforeunload", (event) => {
  keepDrafts();
  if (hasUnsaved()) event.preventDefault();
});
// The tree has no stamp for a hidden file, or for one past its limit.
addEventListener("focus", () => {
  for (const each of documents.peek().values()) if (!stampOf(each.path)) each.refresh();
});
