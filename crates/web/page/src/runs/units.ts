// Numbers in words.

import type { Count, Sizes } from "./report.ts";

export const digits = (count: Count) => count.toLocaleString("en-US");

export const plural = (count: Count, noun: string) =>
  `${digits(count)} ${noun}${Number(count) === 1 ? "" : "s"}`;

const COMPACT = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 3,
});

export const roughly = (count: number) =>
  count < 1e15 ? COMPACT.format(count) : count.toExponential(1);

export function sizesOf({ states, transitions }: Sizes): string {
  if (states === undefined || transitions === undefined) return "";
  return `${plural(states, "state")}, ${plural(transitions, "transition")}`;
}

export const bytes = (count: number) =>
  count < 2 ** 30 ? `${Math.round(count / 2 ** 20)} MiB` : `${(count / 2 ** 30).toFixed(1)} GiB`;

export function duration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  const seconds = Math.floor(milliseconds / 1000);
  if (seconds < 60) return `${(milliseconds / 1000).toFixed(1)} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${seconds % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
