// Paths, as the server spells them: relative to the served folder, with `/`.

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

/** Whether `path` is `ancestor`, or is somewhere in it. */
export function isWithin(path: string, ancestor: string): boolean {
  return path === ancestor || path.startsWith(`${ancestor}/`);
}

/** Such a file, a built-in library for one, can at most be read. */
export function isOutside(path: string): boolean {
  return path.startsWith("/") || path.startsWith("../");
}
