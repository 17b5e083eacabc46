// Saving, and the choice that the user has when the disk holds a newer text.

import { nameOf } from "../files/paths.ts";
import { createFile, readFile } from "../server/files.ts";
import { Refusal } from "../server/requests.ts";
import { focusGroup, main } from "../shell/views.ts";
import { ask } from "../widgets/dialogs.tsx";
import { messageOf, toast, toastError } from "../widgets/toasts.tsx";
import type { Document } from "./document.ts";

/** Whether the file and the editor now agree. If not, the user knows why. */
export async function saveDocument(document: Document): Promise<boolean> {
  try {
    return (await document.save()) || (await settleConflict(document));
  } catch (error) {
    toastError(`${nameOf(document.path)} is not saved: ${messageOf(error)}`);
    return false;
  }
}

/** For a button that goes once the text is saved, and so cannot keep the focus. */
export async function saveAndWriteOn(document: Document): Promise<void> {
  if (await saveDocument(document)) focusGroup(main);
}

async function settleConflict(document: Document): Promise<boolean> {
  const { path, text } = document;
  const choice = await ask({
    title: `${nameOf(path)} has changed on the disk`,
    body: "Something else wrote to it after you began to edit. Which text should it have? The other is kept as a copy beside it.",
    choices: [
      { value: "disk", title: "Take the disk's" },
      { value: "mine", title: "Keep mine" },
    ],
  });
  if (!choice) return false;
  if (choice === "mine") {
    const disk = await readFile(path);
    toast(`The disk's text is kept in ${await writeCopy(path, "disk", disk.text)}`);
    return (await document.save(disk.version)) || settleConflict(document);
  }
  const mine = text.peek();
  toast(`Your text is kept in ${await writeCopy(path, "mine", mine)}`);
  const disk = await readFile(path);
  // What was typed meanwhile is in no copy.
  if (text.peek() !== mine) return settleConflict(document);
  document.adopt(disk);
  return true;
}

/** Under the first name that is free, which is the answer. */
async function writeCopy(path: string, tag: string, text: string): Promise<string> {
  for (let count = 1; ; count++) {
    const copy = path.replace(/(\.[^./]+)?$/, `-${tag}${count > 1 ? count : ""}$1`);
    try {
      await createFile(copy, text);
      return copy;
    } catch (error) {
      if (!(error instanceof Refusal && error.cause === "exists")) throw error;
    }
  }
}
