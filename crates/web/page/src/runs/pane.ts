// What the pane of results shows.

import { computed, signal } from "@preact/signals";
import { runs } from "../server/runs.ts";
import { defineView } from "../shell/views.ts";
import type { Task } from "./task.ts";

/** Without a form or a run, it shows the latest run. */
export const shown = signal<{ form?: Task; isUnfolded?: boolean; run?: number }>({});

export const shownRun = computed(
  () => runs.value.find(({ id }) => id === shown.value.run) ?? runs.value.at(-1),
);

const open = defineView<Record<string, never>>({
  kind: "results",
  icon: "results",
  title: () => "Results",
  key: () => "",
  load: async () => (await import("./Results.tsx")).Results,
});

export const showResults = (focus = true) => open({}, { focus });

/** A run that met a limit or an error is mostly mended under "More options". */
export function showForm(form: Task, isUnfolded = false): void {
  shown.value = { run: shown.value.run, form, isUnfolded };
  showResults();
}

export function showRun(run: number, focus: boolean): void {
  shown.value = { run };
  showResults(focus);
}
