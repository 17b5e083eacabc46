// How other views open the simulator.

import { signal } from "@preact/signals";
import { nameOf } from "../files/paths.ts";
import { defineView } from "../shell/views.ts";
import type { Trace } from "./protocol.ts";

export interface Subject {
  path: string;
  /** Words such as `--hide=X`. */
  options: string[];
}

export const keyOf = ({ path, options }: Subject) => JSON.stringify([path, ...options]);

/** It is no prop of the view, which would follow it again after each reload of the page. */
export const awaitedTrace = signal<{ key: string; along: Trace } | undefined>(undefined);

const open = defineView<Subject>({
  kind: "simulator",
  icon: "simulate",
  title: ({ path, options }) => ["Simulate", nameOf(path), ...options].join(" "),
  key: keyOf,
  load: async () => (await import("./Simulator.tsx")).Simulator,
});

/** A trace is followed from the start, and joins the paths that the simulator has. */
export function openSimulator(path: string, options: string[] = [], along?: Trace): void {
  if (along) awaitedTrace.value = { key: keyOf({ path, options }), along };
  open({ path, options });
}
