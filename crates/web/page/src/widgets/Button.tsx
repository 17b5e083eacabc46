// Buttons.

import type { ButtonHTMLAttributes } from "preact";
import { Icon, type IconName } from "./Icon.tsx";

export type ButtonKind = "primary" | "plain" | "quiet" | "danger";

export type ButtonProps = ButtonHTMLAttributes<HTMLButtonElement> & {
  icon?: IconName;
  kind?: ButtonKind;
  class?: string;
};

export function Button({ icon, kind = "plain", class: own = "", children, ...rest }: ButtonProps) {
  return (
    <button type="button" class={`button ${kind} ${own}`} {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function IconButton({
  label,
  class: own = "",
  ...rest
}: ButtonProps & { icon: IconName; label: string }) {
  return (
    <Button kind="quiet" class={`icon-only ${own}`} aria-label={label} title={label} {...rest} />
  );
}
