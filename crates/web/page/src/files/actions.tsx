// What the user can do to the files themselves.

import { isDirty } from "../editor/documents.ts";
import {
  createFile,
  createFolder,
  deleteFile,
  download,
  type Entry,
  renameFile,
  tree,
} from "../server/files.ts";
import { addCommand } from "../shell/commands.ts";
import { fileOperations } from "../shell/operations.ts";
import { currentFile, focusGroup, main } from "../shell/views.ts";
import { ask, askText } from "../widgets/dialogs.tsx";
import type { MenuItem } from "../widgets/Menu.tsx";
import { closeFile, followRenaming, openFile } from "./open.ts";
import { extensionOf, folderOf, joinPath, nameOf } from "./paths.ts";

/** A model starts as one that runs, since an empty file would greet its author with an error. */
function firstText(path: string): string {
  const stem = nameOf(path).replace(/\.[^.]*$/, "");
  const name = stem.replace(/[^a-z\d]+/gi, "_").replace(/^[^a-z]+|_$/gi, "") || "Model";
  switch (extensionOf(path)) {
    case "lnt":
      return `module ${name} is

process MAIN [PING, PONG: none] is
   loop
      PING;
      PONG
   end loop
end process

end module
`;
    case "lotos":
    case "lot":
      return `specification ${name} [PING, PONG] : noexit
behaviour
   PING; PONG; stop
endspec
`;
    case "mcl":
      return "(* After any sequence of actions, some action is possible. *)\n[ true* ] < true > true\n";
    default:
      return "";
  }
}

export async function newFile(folder: string): Promise<void> {
  const path = await askText({
    title: "New file",
    label: "Name",
    value: joinPath(folder, "model.lnt"),
    hint: "The extension tells the language: .lnt, .lotos, .mcl, .exp, .svl, .xtl, .seq or .aut",
    action: "Create",
    use: (given) => createFile(joinPath("", given), firstText(given)),
  });
  if (path) openFile(joinPath("", path));
}

export async function newFolder(folder: string): Promise<void> {
  const value = joinPath(folder, "folder");
  await askText({ title: "New folder", label: "Name", value, action: "Create", use: createFolder });
}

export async function rename(path: string): Promise<void> {
  await askText({
    title: `Rename ${nameOf(path)}`,
    label: "New name",
    value: path,
    hint: "Another folder in the name moves it there",
    action: "Rename",
    use: async (given) => {
      const to = joinPath("", given);
      if (to === path) return;
      await renameFile(path, to);
      followRenaming(path, to);
    },
  });
  keepFocus();
}

export async function remove(path: string): Promise<void> {
  if (tree.value?.entries.some((entry) => folderOf(entry.path) === path)) {
    throw new Error(`${nameOf(path)} holds files. Only an empty folder can be deleted.`);
  }
  const isAgreed = await ask({
    title: `Delete ${nameOf(path)}?`,
    body: `${isDirty(path) ? "Its unsaved text goes too. " : ""}This cannot be undone.`,
    choices: [{ value: true, title: "Delete", kind: "danger" }],
  });
  if (!isAgreed) return;
  await deleteFile(path);
  closeFile(path);
  keepFocus();
}

/** The tab that had the focus may have gone. */
function keepFocus(): void {
  if (!document.activeElement?.closest(".files, .group.side")) focusGroup(main);
}

export function menuOf({ path, isFolder }: Entry): MenuItem[] {
  const operations = fileOperations.value?.menuOf(path) ?? [];
  const first: MenuItem[] = isFolder
    ? [
        { title: "New file…", icon: "new-file", run: () => newFile(path) },
        { title: "New folder…", icon: "new-folder", run: () => newFolder(path) },
      ]
    : [{ title: "Download", icon: "download", run: () => download(path) }];
  const own: MenuItem[] = [
    ...first,
    { title: "Rename…", icon: "edit", hint: "F2", run: () => rename(path) },
    { title: "Delete…", icon: "delete", hint: "Del", run: () => remove(path) },
  ];
  return isFolder || operations.length === 0 ? own : [...operations, "-", ...own];
}

addCommand({ title: "New file", run: () => newFile(folderOf(currentFile.value ?? "")) });
addCommand({ title: "New folder", run: () => newFolder("") });
for (const [title, act] of [
  ["Rename the file", rename],
  ["Delete the file", remove],
  ["Download the file", download],
] as const) {
  addCommand({
    title,
    run: () => act(currentFile.value ?? ""),
    isEnabled: () => !!currentFile.value,
  });
}
