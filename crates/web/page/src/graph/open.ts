// The way into the graph view, for the rest of the page.

import { signal } from "@preact/signals";
import { nameOf } from "../files/paths.ts";
import { addCommand, describeKeys } from "../shell/commands.ts";
import { defineView, side } from "../shell/views.ts";
import type { Graph } from "./graph.ts";

export interface Subject {
  path: string;
  /** Words such as `--hide=X`. */
  options: string[];
}

export function keyOf({ path, options }: Subject): string {
  return JSON.stringify([path, ...options]);
}

/** Those whose tabs have been shown, by key. */
export const graphs = signal<Record<string, Graph | undefined>>({});

const open = defineView<Subject>({
  kind: "graph",
  icon: "graph",
  title: ({ path, options }) => [`Graph of ${nameOf(path)}`, ...options].join(" "),
  key: keyOf,
  load: async () => (await import("./GraphView.tsx")).GraphView,
  isWide: true,
  isDirty: (subject) => graphs.value[keyOf(subject)]?.keeper.isUnsaved.value ?? false,
  release: async (subject) => graphs.value[keyOf(subject)]?.keeper.release() ?? true,
});

export function openGraph(path: string, options: string[] = []): void {
  open({ path, options });
}

export function hasFocus(): boolean {
  return !!document.activeElement?.closest(".graph-view");
}

function focused(): Graph | undefined {
  if (!hasFocus()) return undefined;
  return Object.entries(graphs.value).find(([key]) => side.shown.value?.id === `graph ${key}`)?.[1];
}

addCommand({
  title: "Save the layout",
  keys: "Mod-s",
  isEnabled: () => focused() !== undefined,
  run: () => focused()?.keeper.save(),
});

describeKeys("Graph", [
  ["Home", "Select the initial state"],
  ["← →", "Choose a transition of the state"],
  ["↓ ↑", "Follow it; go back"],
  ["Shift+arrows", "Move the state, or bend the chosen transition"],
  ["H", "Take the transition's next handle, or its label"],
  ["Delete", "Remove the bend"],
  ["U F O", "Unfold the state; fold it; show only what follows it"],
  ["T", "Trace to the state"],
  ["V", "View the source of the transition, or of the state"],
  ["/ N", "Search; go to the next match, or with Shift to the last"],
  ["W A S D", "Pan"],
  ["+ - 0", "Zoom in; zoom out; fit"],
  ["I J K L", "Turn the 3D view"],
  ["Escape", "Let go of the transition, then the state, then the trace"],
]);
