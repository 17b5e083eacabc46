// States and transitions in words, for the lists and for screen readers.

import type { State } from "./protocol.ts";
import type { Exit } from "./selection.ts";

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

/** Each with the tone of its badge. */
export function traitsOf({ id, kind, beyond }: State): [text: string, tone: string][] {
  const traits: [string, string][] = id === 0 ? [["initial", ""]] : [];
  if (kind === "deadlock") traits.push(["deadlock", "bad"]);
  if (kind === "terminated") traits.push(["terminated", "good"]);
  if (kind === "faulty") traits.push(["run-time error", "warn"]);
  if (beyond > 0) traits.push([`${beyond.toLocaleString("en")} to unfold`, ""]);
  return traits;
}

export function spoken(state: State | undefined, exit?: Exit): string {
  if (exit) return `${exit.label}, ${exit.way === "in" ? "from" : "to"} state ${exit.name}`;
  return state ? [`State ${state.name}`, ...traitsOf(state).map(([text]) => text)].join(", ") : "";
}
