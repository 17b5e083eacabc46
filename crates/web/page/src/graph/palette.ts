// The theme's colours as a canvas takes them, under the names that `karri draw` has for them.

import type { Label } from "./protocol.ts";

const VARIABLES = {
  paper: "surface",
  ink: "text",
  muted: "text-muted",
  accent: "accent",
  accentSoft: "accent-soft",
  good: "good",
  goodSoft: "good-soft",
  bad: "bad",
  warn: "warn",
  warnSoft: "warn-soft",
  blue: "blue",
  purple: "purple",
  orange: "orange",
};

export interface Palette extends Record<keyof typeof VARIABLES, string> {
  /** Which of an action's two colours to take. Without it, actions have none. */
  shade?: 0 | 1;
}

/** Of a transition that does not stand out. */
export function inkOf({ isHidden, colours }: Label, { shade, purple, muted }: Palette): string {
  return (shade !== undefined && colours?.[shade]) || (isHidden ? purple : muted);
}

/** A variable holds both schemes' colours, and only an element's style picks one. */
export function paletteOf(element: HTMLElement, isDark: boolean): Palette {
  const colours = Object.entries(VARIABLES).map(([name, variable]) => {
    element.style.color = `var(--${variable})`;
    return [name, getComputedStyle(element).color];
  });
  return { ...Object.fromEntries(colours), shade: isDark ? 1 : 0 };
}
