// Which panes show, and which has the keyboard.

import { effect, signal } from "@preact/signals";
import { matches } from "./scheme.ts";
import { awaitingFocus, focusGroup, type Group, main, side } from "./views.ts";

/** The groups are then one above the other, and the files are a drawer over them. */
export const isNarrow = matches("(max-width: 860px)");
export const showsFiles = signal(true);

effect(() => {
  showsFiles.value = !isNarrow.value;
});
effect(() => {
  if (awaitingFocus.value) shutDrawer();
});

export function shutDrawer(): void {
  if (isNarrow.peek()) showsFiles.value = false;
}

/** The tree takes the focus when this is set, and clears it. */
export const filesAwaitFocus = signal(false);

export function focusFiles(): void {
  showsFiles.value = filesAwaitFocus.value = true;
}

export function toggleFiles(): void {
  if (!showsFiles.value) {
    focusFiles();
    return;
  }
  if (document.activeElement?.closest(".files")) focusGroup(main);
  showsFiles.value = false;
}

export function focusedGroup(): Group {
  return document.activeElement?.closest(".group.side") ? side : main;
}

export function cyclePanes(): void {
  const next = document.activeElement?.closest(".group") ? [side] : [main, side];
  const group = focusedGroup() === side ? undefined : next.find(({ shown }) => shown.value);
  if (group) focusGroup(group);
  else focusFiles();
}
