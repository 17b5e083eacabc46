// An icon is decoration: the control that holds it carries the name.

import { ICONS, type IconName } from "./icons.ts";
import "./controls.css";

export type { IconName };

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}
