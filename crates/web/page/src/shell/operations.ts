// The frame shows a file's operations, and knows nothing of what they are.

import { signal } from "@preact/signals";
import type { ComponentType } from "preact";
import type { MenuItem } from "../widgets/Menu.tsx";

export interface FileOperations {
  /** Goes above the file's editor or preview. */
  Bar: ComponentType<{ path: string }>;
  /** For the menu of the tree, and the palette. */
  menuOf: (path: string) => MenuItem[];
}

export const fileOperations = signal<FileOperations | undefined>(undefined);

export function setFileOperations(operations: FileOperations): void {
  fileOperations.value = operations;
}
