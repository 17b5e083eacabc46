// The rows of the tree that show: folders first, and names in the order that people expect.

import { computed, effect, signal } from "@preact/signals";
import { type Entry, tree } from "../server/files.ts";
import { currentFile } from "../shell/views.ts";
import { folderOf, nameOf } from "./paths.ts";

export type Row = Entry & { level: number; isExpanded?: boolean };

export const filter = signal("");
export const selectedPath = signal<string | undefined>(undefined);
const expanded = signal<ReadonlySet<string>>(new Set());

/** By folder. Sorting waits until a folder is shown. */
const contents = computed(() => {
  const byFolder = new Map<string, Entry[]>();
  for (const entry of tree.value?.entries ?? []) {
    const siblings = byFolder.get(folderOf(entry.path));
    if (siblings) siblings.push(entry);
    else byFolder.set(folderOf(entry.path), [entry]);
  }
  return byFolder;
});

function withAncestors(paths: Set<string>, path: string): Set<string> {
  for (let folder = folderOf(path); folder; folder = folderOf(folder)) paths.add(folder);
  return paths;
}

/** With the folders that lead to them. Nothing if there is no filter. */
const matching = computed(() => {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return undefined;
  const paths = new Set<string>();
  for (const { path } of tree.value?.entries ?? []) {
    const name = path.toLowerCase();
    if (words.every((word) => name.includes(word))) withAncestors(paths.add(path), path);
  }
  return paths;
});

/** Numbers go by value, and case and accents do not count. A collator takes 10 ms to load. */
function rankOf({ path, isFolder }: Entry): string {
  const letters = nameOf(path).normalize("NFD").toLowerCase();
  const padded = letters.replace(/\d+/g, (digits) => digits.padStart(12, "0"));
  // With dots first, `abp.lnt` comes before `abp-order.mcl`.
  return (isFolder ? "0" : "1") + padded.replace(/[\u0300-\u036f]/g, "").replaceAll(".", " ");
}

const sorted = new WeakMap<Entry[], Entry[]>();

function inOrder(entries: Entry[] = []): Entry[] {
  const ordered =
    sorted.get(entries) ??
    entries
      .map((entry) => ({ entry, rank: rankOf(entry) }))
      .sort((a, b) => Number(a.rank > b.rank) - Number(a.rank < b.rank))
      .map(({ entry }) => entry);
  sorted.set(entries, ordered);
  return ordered;
}

export const rows = computed(() => {
  const shown: Row[] = [];
  const add = (folder: string, level: number) => {
    for (const entry of inOrder(contents.value.get(folder))) {
      if (matching.value?.has(entry.path) === false) continue;
      const isOpen = matching.value !== undefined || expanded.value.has(entry.path);
      shown.push({ ...entry, level, isExpanded: entry.isFolder ? isOpen : undefined });
      if (entry.isFolder && isOpen) add(entry.path, level + 1);
    }
  };
  add("", 0);
  return shown;
});

export function toggleFolder(path: string): void {
  const paths = new Set(expanded.value);
  if (!paths.delete(path)) paths.add(path);
  expanded.value = paths;
}

effect(() => {
  if (currentFile.value === undefined) return;
  selectedPath.value = currentFile.value;
  expanded.value = withAncestors(new Set(expanded.peek()), currentFile.value);
});
