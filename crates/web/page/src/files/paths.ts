// Paths, as the server spells them: relative to the served folder, with `/`.

import { workbench } from "../server/connection.ts";

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The served folder itself is the empty path. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** In lower case, without the dot. */
export function extensionOf(path: string): string {
  return /\.([^./]+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
}

export function joinPath(folder: string, path: string): string {
  const whole = path.startsWith("/") || !folder ? path : `${folder}/${path}`;
  const parts: string[] = [];
  for (const part of whole.split("/")) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return (whole.startsWith("/") ? "/" : "") + parts.join("/");
}

/** The path of a file that karri named while it worked in `folder`. One outside stays absolute. */
export function pathFrom(folder: string, file: string): string {
  const path = joinPath(folder, file);
  const root = `${workbench.peek()?.root.replace(/\/$/, "")}/`;
  return path.startsWith(root) ? path.slice(root.length) : path;
}

/** Whether `path` is `ancestor`, or is somewhere in it. */
export function isWithin(path: string, ancestor: string): boolean {
  return path === ancestor || path.startsWith(`${ancestor}/`);
}
