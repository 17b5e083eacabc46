// Whether a result is still that of the files as they are now.

import { computed } from "@preact/signals";
import { isDirty } from "../editor/documents.ts";
import { tree } from "../server/files.ts";
import type { Run } from "../server/runs.ts";
import { noteOf } from "./task.ts";

const stamps = computed(() => new Map(tree.value?.entries.map((it) => [it.path, it.stamp])));

/** Why the result may no longer be true. */
export function doubtOf(run: Run): string | undefined {
  const result = run.result.value;
  if (!result || !tree.value) return undefined;
  const read = new Map(
    [...(noteOf(run)?.stamps ?? []), ...result.read].map((it) => [it.path, it.stamp]),
  );
  const inputs = [...read.keys()].filter((path) => !result.written.includes(path));
  const named = (paths: string[]) =>
    paths.length > 3 ? `${paths.slice(0, 3).join(", ")} and others` : paths.join(", ");
  const isUnlisted = (path: string) =>
    !stamps.value.has(path) && (tree.value?.isCut || /(^|\/)\./.test(path));
  const differs = (path: string) => (stamps.value.get(path) ?? "") !== read.get(path);
  const changed = inputs.filter((path) => isDirty(path) || (!isUnlisted(path) && differs(path)));
  if (changed.length > 0) return `${named(changed)} changed since this run.`;
  const unlisted = inputs.filter((path) => read.get(path) && isUnlisted(path));
  return unlisted.length > 0
    ? `The workbench cannot tell whether ${named(unlisted)} changed.`
    : undefined;
}
