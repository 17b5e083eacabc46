// Places in source files, which any view can have shown beside it.

import { batch, signal } from "@preact/signals";
import type { Position } from "vscode-languageserver-types";
import { openFile } from "../files/open.ts";
import { joinPath } from "../files/paths.ts";
import { workbench } from "../server/connection.ts";
import { attempt } from "../widgets/toasts.tsx";

export { openFile };

/** Lines and columns are from 1, as karri prints them. */
export interface Place {
  file: string;
  line: number;
  column?: number;
  endLine?: number;
  /** The first column after it. */
  endColumn?: number;
  /** Shown at the end of its line. */
  note?: string;
  isFaint?: boolean;
}

export interface Revealing {
  focus?: boolean;
  /** The one that the places' files are relative to. */
  folder?: string;
  /** Only lights them: no tab comes forward, and nothing scrolls. */
  isPassive?: boolean;
}

const BUILT_IN = "<built-in>/";

/** What is lit, with each file as the tree names it. */
export const marks = signal<Place[]>([]);
/** The editor of that file moves its cursor there, and clears this. */
export const awaitedCursor = signal<{ file: string; at: Place | Position } | undefined>(undefined);

/** The path of a file that karri named while it worked in `folder`. One outside stays absolute. */
export function pathFrom(folder: string, file: string): string {
  if (file.startsWith(BUILT_IN)) return file;
  const root = workbench.peek()?.root.replace(/\/$/, "");
  const path = joinPath(`${root}/${folder}`, file);
  return path.startsWith(`${root}/`) ? path.slice(`${root}/`.length) : path;
}

export function goTo(file: string, at: Place | Position, focus = true): void {
  batch(() => {
    awaitedCursor.value = { file, at };
    openFile(file, { focus });
  });
}

/** Lights the places instead of earlier ones, and shows the first. The focus stays, unless asked. */
export function reveal(places: Place | Place[], revealing: Revealing = {}): void {
  const { focus = false, folder = "", isPassive } = revealing;
  const lit = [places].flat().map((place) => ({ ...place, file: pathFrom(folder, place.file) }));
  const [first] = lit;
  marks.value = lit;
  if (!first || isPassive) return;
  if (first.file.startsWith(BUILT_IN)) attempt(() => revealLibrary(first.file, lit, focus));
  else goTo(first.file, first, focus);
}

async function revealLibrary(name: string, lit: Place[], focus: boolean): Promise<void> {
  const { libraryPath } = await import("../editor/navigation.ts");
  const file = await libraryPath(name.slice(BUILT_IN.length));
  const moved = lit.map((place) => (place.file === name ? { ...place, file } : place));
  if (marks.peek() === lit) reveal(moved, { focus });
}
