// Layouts that were edited and not saved. They outlast a reload.

import { workbench } from "../server/connection.ts";
import { forget, recall, remember } from "../shell/memory.ts";

export interface Draft {
  layout: string;
  /** Of the layout file that the edits began from. */
  version?: string;
}

const drafts = new Map<string, Draft>();

// The next server may have another port, and so another storage.
addEventListener("beforeunload", (event) => {
  if (drafts.size > 0) event.preventDefault();
});

function keyOf(file: string): string {
  return `layout ${workbench.peek()?.root}/${file}`;
}

export function draftOf(file: string): Draft | undefined {
  return drafts.get(file) ?? recall<Draft>(keyOf(file));
}

export function keepDraft(file: string, draft: Draft | undefined): void {
  if (draft) {
    drafts.set(file, draft);
    remember(keyOf(file), draft);
  } else {
    drafts.delete(file);
    forget(keyOf(file));
  }
}
