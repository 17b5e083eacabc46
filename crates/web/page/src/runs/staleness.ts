// Whether a result is still that of the files as they are now.

import { computed } from "@preact/signals";
import { isDirty } from "../editor/documents.ts";
import { tree } from "../server/files.ts";
import type { Run } from "../server/runs.ts";
import { noteOf } from "./task.ts";

const stamps = computed(() => {
  const { entries = [], unlisted = {} } = tree.value ?? {};
  return new Map([
    ...Object.entries(unlisted),
    ...entries.map((it) => [it.path, it.stamp] as const),
  ]);
});

/** Why the result may no longer be true. */
export function doubtOf(run: Run): string | undefined {
  const result = run.result.value;
  if (!result || !tree.value) return undefined;
  // The server follows what a run has read from its next listing on.
  const read = result.read.filter((it) => (stamps.value.get(it.path) ?? it.stamp) !== it.stamp);
  const beside = noteOf(run)?.stamps ?? [];
  const changed = [
    ...read,
    ...beside.filter((it) => stamps.value.get(it.path) !== it.stamp),
    ...[...result.read, ...beside].filter((it) => isDirty(it.path)),
  ];
  const paths = [...new Set(changed.map((it) => it.path))].filter(
    (path) => !result.written.includes(path),
  );
  if (paths.length === 0) return undefined;
  return `${paths.slice(0, 3).join(", ")}${paths.length > 3 ? " and others" : ""} changed since this run.`;
}
