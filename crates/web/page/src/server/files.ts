// The files of the folder. A path is relative to it, with `/`, or else is one of `scratchPath`.

import { signal } from "@preact/signals";
import { greeted, listen } from "./connection.ts";
import { address, get, post, respond } from "./requests.ts";

export interface Entry {
  path: string;
  isFolder: boolean;
  size: number;
  /** Changes when the file is written. */
  stamp: string;
}

export interface Tree {
  /** By path, a folder before what it holds. Hidden files are left out. */
  entries: Entry[];
  /** Whether there are more than the server lists. */
  isCut: boolean;
  /** The stamps of the other files that runs have read or sought; empty for one that is absent. */
  unlisted: Record<string, string>;
}

export interface Saved {
  /** A hash of the bytes, which a save must name. */
  version: string;
  stamp: string;
}

export interface Text extends Saved {
  /** With `\n` alone and no byte-order mark; a save puts back what the file had. */
  text: string;
}

/** It follows changes on the disk, whoever makes them. */
export const tree = signal<Tree | undefined>(undefined);

listen((news) => {
  if (news.news === "tree") tree.value = news;
});

/** Refusals: `missing`, `binary`, `too-large`. */
export function readFile(path: string): Promise<Text> {
  return get("api/file", { path });
}

/** Refusals: `changed` if the file is no longer of this version, `missing` if it is gone. */
export function saveFile(path: string, text: string, version: string): Promise<Saved> {
  return post("api/file/save", { path, text, version });
}

/** Makes its folders too. Refusal: `exists`. */
export function createFile(path: string, text = ""): Promise<Saved> {
  return post("api/file/create", { path, text });
}

export function createFolder(path: string): Promise<void> {
  return post("api/folder/create", { path });
}

/** A file or a folder. Refusal: `exists`. */
export function renameFile(from: string, to: string): Promise<void> {
  return post("api/file/rename", { from, to });
}

/** A file, or a folder that is empty. */
export function deleteFile(path: string): Promise<void> {
  return post("api/file/delete", { path });
}

/** For a link. The browser saves the file, and never shows it. */
export function downloadAddress(path: string): string {
  return address("api/file/download", { path });
}

export async function readBytes(path: string): Promise<Blob> {
  return (await respond(downloadAddress(path))).blob();
}

/** Has the browser save the file, under its own name. */
export function download(path: string): void {
  Object.assign(document.createElement("a"), { href: downloadAddress(path), download: "" }).click();
}

/** A new absolute path that ends in `name`, outside the user's folder. Its folder exists. */
export async function scratchPath(name: string): Promise<string> {
  const folder = `${(await greeted).scratch}/${crypto.randomUUID()}`;
  await createFolder(folder);
  return `${folder}/${name}`;
}
