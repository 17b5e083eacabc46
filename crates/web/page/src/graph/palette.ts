// The theme's colours as a canvas takes them, under the names that `karri draw` has for them.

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

export type Palette = Record<keyof typeof VARIABLES, string>;

/** A variable holds both schemes' colours, and only an element's style picks one. */
export function paletteOf(element: HTMLElement): Palette {
  const colours = Object.entries(VARIABLES).map(([name, variable]) => {
    element.style.color = `var(--${variable})`;
    return [name, getComputedStyle(element).color];
  });
  return Object.fromEntries(colours);
}
