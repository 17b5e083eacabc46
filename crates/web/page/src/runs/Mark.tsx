// The sign of an outcome. Each has a shape of its own, so that none rests on colour alone.

import { Icon } from "../widgets/Icon.tsx";
import type { Kind } from "./outcome.ts";

const ICONS = {
  holds: "check",
  fails: "error",
  inconclusive: "help",
  error: "warning",
  done: "info",
} as const;

export function Mark({ kind }: { kind: Kind }) {
  return (
    <span class={`runs-mark is-${kind}`} role="img" aria-label={kind}>
      {kind === "running" ? <span class="spinner" /> : <Icon name={ICONS[kind]} />}
    </span>
  );
}
