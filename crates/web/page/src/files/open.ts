// The tab of a file.

import { batch, effect, untracked } from "@preact/signals";
import { documentOf, dropDocument, isDirty, moveDocument } from "../editor/documents.ts";
import { saveDocument } from "../editor/saving.tsx";
import { defineView, main, type Opening } from "../shell/views.ts";
import { ask } from "../widgets/dialogs.tsx";
import { iconOf, kindOf } from "./kinds.ts";
import { folderOf, isWithin, nameOf } from "./paths.ts";

export interface FileProps {
  path: string;
  /** It has just been copied from the examples. */
  isExample?: boolean;
}

const open = defineView<FileProps>({
  kind: "file",
  group: main,
  icon: ({ path }) => iconOf(path),
  title: ({ path }) => titleOf(path),
  key: ({ path }) => path,
  path: ({ path }) => path,
  isDirty: ({ path }) => isDirty(path),
  load: async () => (await import("./FileView.tsx")).FileView,
  release: ({ path }) => release(path),
});

export function openFile(path: string, opening: Opening & { isExample?: boolean } = {}): void {
  open({ path, isExample: opening.isExample }, opening);
}

/** Gives it a tab, and leaves the one that shows. */
export function openBehind(path: string): void {
  main.put(open.tabOf({ path }));
}

function openPaths(): string[] {
  return main.tabs.value.flatMap(({ path }) => path ?? []);
}

// A restored tab may have unsaved text before it is ever shown.
effect(() => {
  for (const path of openPaths()) {
    const { mediaType, whyNoText } = kindOf(path);
    if (!mediaType && !whyNoText) untracked(() => documentOf(path));
  }
});

function titleOf(path: string): string {
  const name = nameOf(path);
  const hasTwin = openPaths().some((other) => other !== path && nameOf(other) === name);
  return hasTwin && folderOf(path) ? `${nameOf(folderOf(path))}/${name}` : name;
}

async function release(path: string): Promise<boolean> {
  if (isDirty(path)) {
    const choice = await ask({
      title: `Save the changes to ${nameOf(path)}?`,
      choices: [
        { value: "discard", title: "Discard them" },
        { value: "save", title: "Save", kind: "primary" },
      ],
    });
    if (!choice || (choice === "save" && !(await saveDocument(documentOf(path))))) return false;
  }
  closeFile(path);
  return true;
}

/** Its unsaved text goes with it. */
export function closeFile(path: string): void {
  batch(() => {
    main.remove(open.tabOf({ path }).id);
    dropDocument(path);
  });
}

/** Tabs and their unsaved text follow a file or a folder to its new name. */
export function followRenaming(from: string, to: string): void {
  batch(() => {
    for (const path of openPaths().filter((each) => isWithin(each, from))) {
      const moved = to + path.slice(from.length);
      if (openPaths().includes(moved)) continue;
      moveDocument(path, moved);
      main.put(open.tabOf({ path: moved }), open.tabOf({ path }).id);
    }
  });
}
