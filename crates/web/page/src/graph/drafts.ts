// Layouts that were edited or unfolded, and not saved. They outlast a reload and a crash.
//
// One may take megabytes, which `localStorage` lacks or needs for the editor's unsaved text.

import { workbench } from "../server/connection.ts";

export interface Draft {
  layout: string;
  /** Else it was only unfolded or turned, and nobody is asked to save it. */
  isEdited: boolean;
  /** Of the layout file that it began from. */
  version?: string;
}

const STORE = "drafts";

/** Those that this page has read or written. It removes no other page's. */
const drafts = new Map<string, Draft>();

// The next server may have another port, and so another storage.
addEventListener("beforeunload", (event) => {
  if ([...drafts.values()].some((draft) => draft.isEdited)) event.preventDefault();
});

function answerTo<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

let database: Promise<IDBDatabase> | undefined;

/** A browser may forbid storage. Then a draft lasts as long as the page, which asks before it goes. */
async function stored<Result>(act: (store: IDBObjectStore) => IDBRequest<Result>) {
  try {
    if (!database) {
      const request = indexedDB.open("layouts");
      request.onupgradeneeded = () => request.result.createObjectStore(STORE);
      database = answerTo(request);
    }
    const transaction = (await database).transaction(STORE, "readwrite");
    const answer = answerTo(act(transaction.objectStore(STORE)));
    transaction.commit();
    return await answer;
  } catch {
    return undefined;
  }
}

function keyOf(file: string): string {
  return `${workbench.peek()?.root}/${file}`;
}

export async function draftOf(file: string): Promise<Draft | undefined> {
  const draft = drafts.get(file) ?? (await stored<Draft>((store) => store.get(keyOf(file))));
  if (draft) drafts.set(file, draft);
  return draft;
}

export function keepDraft(file: string, draft: Draft | undefined): void {
  if (draft) {
    drafts.set(file, draft);
    void stored((store) => store.put(draft, keyOf(file)));
  } else if (drafts.delete(file)) void stored((store) => store.delete(keyOf(file)));
}
